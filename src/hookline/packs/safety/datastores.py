"""Judges for the clients of Redis, MongoDB and Neo4j."""

from __future__ import annotations

import re
from collections.abc import Callable

from hookline import Event, Verdict
from hookline.packs.safety import client_input, databases, operations
from hookline.shell import Command, arguments

REDIS_VALUE_OPTIONS = "-h -p -a -n -u -s -r -i -t --user --pass --cacert --cacertdir --cert --key --sni"
EMPTIES_REDIS = (
    r"(?im)^\s*(flush_?all|flushdb|cluster\s+reset|shutdown\s+nosave|debug\s+segfault|(replica|slave)of\s+(?!no\b)\w+)\b|"
    r"^\s*call\s+\S+\s+flush(all|db)\b|"
    r"""^\s*eval\s.*['"](flushall|flushdb|(del|unlink)['"].*['"]keys|keys['"].*['"](del|unlink))['"]"""
)
JAVASCRIPT_TEXT = r"""(?s)"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|//[^\n]*|/\*.*?(?:\*/|\Z)"""
EMPTIES_MONGODB = (
    r"\.(dropDatabase|drop|dropAllUsers)\s*\(|\bdropDatabase\s*:|Command\(\s*\{\s*drop\s*:|"
    r"\.(deleteMany|remove|updateMany)\s*\(\s*(\{\s*\}\s*[,)]|\))"
)
EMPTIES_NEO4J = r"(?i)\bmatch\s*\([\w:\s]*\)\s*(detach\s+)?delete\b|\b(drop|or\s+replace)\s+database\b"


def empties_redis(event: Event) -> bool | Verdict:
    return _judge_each(_empties_redis, event)


def empties_mongodb(event: Event) -> bool | Verdict:
    return _judge_each(_empties_mongodb, event)


def empties_neo4j(event: Event) -> bool | Verdict:
    return _judge_each(_empties_neo4j, event)


def _judge_each(empties: Callable[[Command, Event], bool], event: Event) -> bool | Verdict:
    try:
        return any(empties(each, event) for each in event.matched_commands if not operations.is_rehearsal(each))
    except client_input.TooLong:
        return client_input.TOO_LONG


def _empties_redis(command: Command, event: Event) -> bool:
    words = arguments(command, REDIS_VALUE_OPTIONS.split()).operands
    if command.program in ("heroku", "nc", "ncat", "netcat", "telnet"):  # its arguments only choose the server
        words = ()
    if words and words[0].lower() in ("del", "unlink"):
        return any(_lists_keys(feeder) for feeder in command.fed_by)
    texts = [" ".join(words)] if words else client_input.piped(command, event)
    return any(re.search(EMPTIES_REDIS, text) for text in texts)


def _lists_keys(command: Command) -> bool:
    return any(word.lower() in ("keys", "--scan") for word in command.argv)


def _empties_mongodb(command: Command, event: Event) -> bool:
    code = "\n".join(re.sub(JAVASCRIPT_TEXT, "''", text) for text in client_input.texts(command, event))
    if not re.search(EMPTIES_MONGODB, code):
        return False
    switches_database = re.search(r"\b(use|getSiblingDB|connect|Mongo)\b", code)
    return bool(switches_database) or not databases.is_throwaway(command, event)


def _empties_neo4j(command: Command, event: Event) -> bool:
    texts = client_input.texts(command, event)
    return any(re.search(EMPTIES_NEO4J, re.sub(JAVASCRIPT_TEXT, "''", text)) for text in texts)
