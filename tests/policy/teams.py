"""A repository of shared policy, and projects that adopt it."""

import json

from tests.sandbox import Sandbox


def rule(name, command, more=""):
    return f'[[rule]]\nname = "{name}"\ncommand = "{command}"\ndeny = "No {command}"\n{more}\n'


class Policy(Sandbox):
    def __init__(self, base, name="policy"):
        super().__init__(base, name)

    def release(self, tag, files=None):
        for name, text in (files or {}).items():
            self.write(name, text, 0o755 if name.endswith(".sh") else None)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", tag)
        self.git("tag", tag)
        return self.git("rev-parse", "HEAD").strip()

    def extends(self, ref, **more):
        keys = {"git": self.root.as_uri(), "ref": ref, **more}
        return "extends = [{ " + ", ".join(f"{key} = {json.dumps(value)}" for key, value in keys.items()) + " }]\n"

    def adopt(self, project, ref, config=""):
        project.config(self.extends(ref) + config)
        return project.hookline("update")


def commit_all(sandbox):
    sandbox.git("add", "-A")
    sandbox.git("commit", "-q", "-m", "Work")


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
