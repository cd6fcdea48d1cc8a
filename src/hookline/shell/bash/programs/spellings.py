"""Other spellings of a command, such as `npm pub` for `npm publish`. A rule on the usual one holds for them too."""

from __future__ import annotations

from hookline.shell.bash.state import Context, State
from hookline.shell.model import Inside, program_name
from hookline.shell.options import before_subcommand, split_arguments

# Each usual spelling, with its others. It does not hold the other way round, or a rule that says "do not use
# docker-compose" would deny `docker compose`.
_OTHER_SPELLINGS = {
    "git": "hub",
    "git push": "git-push",
    "fly": "flyctl",
    "vercel": "vc",
    "kubectl": "kubecolor, k",
    "terraform": "tf",
    "docker compose": "docker-compose",
    "docker build": "docker image build, docker buildx build, docker builder build",
    "docker push": "docker image push",
    "docker pull": "docker image pull",
    "docker rmi": "docker image rm, docker image remove",
    "docker rm": "docker container rm, docker container remove",
    **{f"docker {verb}": f"docker container {verb}" for verb in ("run", "exec", "stop", "kill", "restart")},
    "docker volume rm": "docker volume remove",
    "docker network rm": "docker network remove",
    "helm uninstall": "helm delete, helm del, helm un",
    "pulumi up": "pulumi update",
    "pulumi destroy": "pulumi down",
    "gcloud": "gcloud alpha, gcloud beta",
    "pnpm install": "pnpm i",
    "pnpm remove": "pnpm rm, pnpm un, pnpm uninstall",
    "pnpm update": "pnpm up, pnpm upgrade",
    "bun install": "bun i",
    "bun remove": "bun rm",
    "yarn publish": "yarn npm publish",
    "npm install": "npm i, npm add, npm in, npm ins, npm inst, npm insta, npm instal, npm isnt, npm isntall",
    "npm uninstall": "npm un, npm r, npm rm, npm remove, npm unlink",
    "npm update": "npm u, npm up, npm upgrade, npm udpate",
    "npm ci": "npm ic, npm clean-install, npm install-clean",
    "npm run": "npm run-script, npm rum, npm urn",
    "npm test": "npm t, npm tst",
    "npm exec": "npm x",
    "npm config": "npm c",
    "npm init": "npm create",
    "npm link": "npm ln",
    "npm owner": "npm author",
    "npm dist-tag": "npm dist-tags",
}
_USUAL = {tuple(other.split()): usual for usual, others in _OTHER_SPELLINGS.items() for other in others.split(", ")}
_MAX_WORDS = max(map(len, _USUAL))
# npm takes any start of a command that no other command shares. These are the shortest, for those that change things.
_NPM_SHORTEST = {
    "publish": "pu",
    "unpublish": "unp",
    "uninstall": "uni",
    "deprecate": "dep",
    "update": "upd",
    "version": "vers",
    "prune": "pru",
    "owner": "ow",
    "token": "to",
    "access": "ac",
    "config": "con",
    "dist-tag": "dis",
}


def note_usual_spelling(state: State, argv: list[str], context: Context, index: int) -> None:
    """Rules see it as they see a guess, but it is sure. So the line's own commands stay as they were written."""
    usual = _usual_spelling(program_name(argv[0]), argv)
    if usual is None:
        return
    state.record(usual, context.through(Inside(("spelling",))))
    command = state.commands.pop()
    state.commands[index] = state.commands[index]._replace(guesses=(command,))


def _usual_spelling(program: str, argv: list[str]) -> list[str] | None:
    if program == "git":
        return _subtree_push(argv)
    subcommands = split_arguments(program, argv).operands[: _MAX_WORDS - 1]
    for count in range(len(subcommands), -1, -1):
        usual = _USUAL.get((program, *subcommands[:count]))
        if usual:
            return _replaced(argv, subcommands[:count], usual)
    if program == "npm" and subcommands:
        given = subcommands[0]
        for name, shortest in _NPM_SHORTEST.items():
            if name != given and name.startswith(given) and given.startswith(shortest):
                return _replaced(argv, subcommands[:1], f"npm {name}")
    return None


def _replaced(argv: list[str], subcommands: tuple[str, ...], usual: str) -> list[str]:
    rest = argv[1:]
    for word in subcommands:
        rest.remove(word)
    return [*usual.split(), *rest]


def _subtree_push(argv: list[str]) -> list[str] | None:
    """`git subtree push -P FOLDER REMOTE [+][COMMIT:]BRANCH` pushes to that branch."""
    operands = split_arguments("git", argv).operands
    if operands[:2] != ("subtree", "push") or len(operands) != 4:
        return None
    return [*before_subcommand("git", argv), *operands[1:]]
