"""Tokens that are put together when a test runs, so that no scanner finds one in the repository."""

import base64
import random
import string

LETTERS_AND_DIGITS = string.ascii_letters + string.digits


def chance(length, alphabet=LETTERS_AND_DIGITS, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def private_key(size=1191, kind="RSA "):
    body = base64.b64encode(random.Random(size).randbytes(size)).decode()
    lines = [body[start : start + 64] for start in range(0, len(body), 64)]
    return "\n".join([f"-----BEGIN {kind}PRIVATE" + " KEY-----", *lines, f"-----END {kind}PRIVATE KEY-----\n"])


GITHUB = "ghp_" + chance(36)
TOKENS = [
    GITHUB,
    "github_pat_" + chance(22) + "_" + chance(59),
    "glpat-" + chance(20),
    "AKIA" + chance(16, string.ascii_uppercase + "234567"),
    "AIza" + chance(35),
    "ya29." + chance(120),
    "sk-ant-api03-" + chance(40) + "-" + chance(54),
    "sk-proj-" + chance(100),
    "sk-" + chance(48),
    "hf_" + chance(34, string.ascii_letters),
    "sk_live_" + chance(24),
    "xoxb-" + chance(12, string.digits) + "-" + chance(13, string.digits) + "-" + chance(24, seed=1),
    "npm_" + chance(36, seed=1),
    "pypi-AgE" + chance(150),
    "SG." + chance(22, seed=1) + "." + chance(43),
    "dop_v1_" + chance(64, "0123456789abcdef"),
]
