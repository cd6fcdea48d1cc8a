"""The programs that can be approved, each with those of its options that neither write nor run anything.

The options are from each program's `--help` or manual page. To add one, read what it does in both the GNU and the BSD
version. Leave out any that names a file, follows links or never ends. In a list of options:

    -a          takes no value
    -n=         takes a value, attached or as the next word
    --color=?   may have a value, but only an attached one
    -NUM        stands for a dash and digits, as in `head -20`
"""

from typing import Literal, NamedTuple

Operands = Literal["none", "text", "names", "files", "search", "revisions"]


class Program(NamedTuple):
    options: str = ""
    operands: Operands = "none"
    """What they are. Of `names` the program shows no contents. A `search` also reads the files in a folder."""
    pattern: str = r"(?s).*"
    """What each operand must match."""
    most: int | None = None
    """How many operands it may have. One more would be written to."""
    script: str = ""
    """The language of its first operand, as in `scripts.LANGUAGES`. With `-e`, the script is that option's value."""
    needs: str = ""
    """With operands, it only reads if it has one of these options."""
    mixes: bool = False
    """Options may follow operands. The BSD versions of most programs would take them for files."""


_GREP_COMMON = """-E --extended-regexp -F --fixed-strings -G --basic-regexp -P --perl-regexp -e= -i --ignore-case
    -w --word-regexp -v --invert-match -m= --max-count= -n --line-number -H -h -o --only-matching -q --quiet -a --text
    -I -r --recursive -L --files-without-match -l --files-with-matches -c --count -A= --after-context= -B=
    --before-context= -C= --context= -NUM --color=? --null"""
_GREP = Program(
    f"""{_GREP_COMMON} --regexp= -x --line-regexp -s --no-messages -b --byte-offset --line-buffered --with-filename
    --no-filename --silent --binary-files= --include= --exclude= --exclude-dir=""",
    "search",
    script="pattern",
    mixes=True,
)
_CHECKSUM = Program("-b --binary -t --text --tag", "files")

PROGRAMS = {
    "awk": Program("-F=", "files", pattern=r"[^=]*", script="awk"),  # an operand with `=` sets a variable
    "base64": Program("-d --decode -w= --wrap=", "files", most=1),
    "basename": Program("", "text"),  # it takes any words, as `dirname` and `echo` do
    "break": Program(),
    "cat": Program("-A --show-all -b --number-nonblank -e -E -n --number -s --squeeze-blank -t -T -v", "files"),
    "cmp": Program("-b --print-bytes -l --verbose -n= --bytes= -s --quiet --silent", "files"),
    "column": Program("-t --table -s= --separator= -x", "files"),
    "comm": Program("-1 -2 -3", "files"),
    "continue": Program(),
    "cut": Program("-b= --bytes= -c= --characters= -d= --delimiter= -f= --fields= -s --complement", "files"),
    "date": Program("-u --utc -R -I=? --iso-8601=?", "text", pattern=r"\+.*"),  # any other operand sets the clock
    "df": Program("-h --human-readable -H -i -k -P", "names"),
    "diff": Program(
        """-q --brief -s -c -u -U= --unified=? -y --side-by-side -W= --width= --suppress-common-lines -p -i
        --ignore-case -b --ignore-space-change -w --ignore-all-space -B --ignore-blank-lines -a --color=?""",
        "files",
    ),
    "dirname": Program("", "text"),
    "du": Program("-a --all -c --total -d= --max-depth= -h --human-readable -k -m -s --summarize -x", "names"),
    "egrep": _GREP,
    "false": Program(),
    "fgrep": _GREP,
    "file": Program("-b --brief -i --mime --mime-type --mime-encoding", "names"),
    "gofmt": Program("-d -e -l -s", "names"),  # `judge` also checks the Go files that it reads
    "grep": _GREP,
    "head": Program("-NUM -c= --bytes= -n= --lines= -q --quiet -v --verbose", "files"),
    "hexdump": Program("-b -c -C -d -n= -o -s= -v -x", "files"),
    "id": Program("-g -G -n -u"),
    "jq": Program(
        """-c --compact-output -n --null-input -e --exit-status -s --slurp -r --raw-output -j --join-output -R
        --raw-input -C -M -S --sort-keys --tab""",
        "files",
        script="jq",
        mixes=True,
    ),
    "ls": Program(
        """-1 -a --all -A --almost-all -c -C -d --directory -F -g -G -h --human-readable -i --inode -k -l -m -n -o -p
        -r --reverse -R --recursive -s --size -S -t -u -U -x -X --color=? --full-time --group-directories-first
        --sort= --time-style=""",
        "names",
        mixes=True,
    ),
    "md5sum": _CHECKSUM,
    "nl": Program("-b= -n= -s= -v= -w=", "files"),
    "nproc": Program(),
    "od": Program("-A= -j= -N= -t= -v -a -b -c -d -o -x", "files"),
    "paste": Program("-d= --delimiters= -s --serial", "files"),
    "printf": Program("", "text", script="printf"),
    "pwd": Program("-L -P"),
    "readlink": Program("-f -e -m -n", "names"),
    "realpath": Program("-e -m -q -s", "names"),
    "rev": Program("", "files"),
    "rg": Program(
        """-A= --after-context= -B= --before-context= -C= --context= -s --case-sensitive --color= --column -c --count
        --count-matches --files -l --files-with-matches --files-without-match -F --fixed-strings -g= --glob= --heading
        --hidden -i --ignore-case -v --invert-match --json -n --line-number -x --line-regexp -M= --max-columns= -m=
        --max-count= --max-depth= -U --multiline --multiline-dotall -I --no-filename --no-heading --no-ignore -N
        --no-line-number --no-messages -o --only-matching -P --pcre2 -q --quiet -e= --regexp= -S --smart-case --sort=
        --stats -t= --type= -T= --type-not= --vimgrep -H --with-filename -w --word-regexp""",
        "search",
        script="pattern",
        mixes=True,
    ),
    "sed": Program("-n --quiet -E -r -e=", "files", script="sed"),
    "seq": Program("-w -s=", "text", pattern=r"\d{1,6}"),
    "sha1sum": _CHECKSUM,
    "sha256sum": _CHECKSUM,
    "sleep": Program("", "text", pattern=r"\d{1,3}(\.\d+)?", most=1),
    "sort": Program(
        """-b -d -f --ignore-case -g -h --human-numeric-sort -M -n --numeric-sort -r --reverse -V --version-sort -k=
        --key= -s --stable -t= --field-separator= -u --unique""",
        "files",
        pattern=r"[^+].*",  # `+1` is an old way to write an option
    ),
    "stat": Program("-c= --format= --printf= -f -t --terse", "names"),
    "tac": Program("", "files"),
    "tail": Program("-NUM -c= --bytes= -n= --lines= -q --quiet -v --verbose", "files"),
    "tr": Program("-c -C --complement -d --delete -s --squeeze-repeats", "text"),
    "tree": Program("-a -d -f -L= -P= -I= -i -s -h -F --gitignore --prune --noreport --dirsfirst", "names", mixes=True),
    "true": Program(),
    "uname": Program("-a -s -n -r -v -m -p -o"),
    "uniq": Program("-c --count -d --repeated -f= -i --ignore-case -s= -u --unique", "files", most=1),
    "wc": Program("-c --bytes -m --chars -l --lines -L --max-line-length -w --words", "names"),
    "which": Program("-a", "text", pattern=r"[\w.+-]+"),
    "whoami": Program(),
    # No option without a value: xxd reads `-pl 5 FILE` as `-p 5 FILE`, and writes to the second operand.
    "xxd": Program("-c= -g= -l= -s=", "files", most=1),
}
# Besides those above. Not `go`, `node` and the like: the project's files can choose, and download, the one that runs.
TELL_VERSION = ("bash", "git")
# No word can make these write, run a program or show a file. `printf` and `test` have further checks.
TAKE_ANY_TEXT = ("[", "basename", "dirname", "echo", "printf", "test")
HARMLESS_XARGS = (
    *("", "basename", "dirname", "-n1 basename", "-n1 dirname", "-n 1 basename", "-n 1 dirname"),
    *("-I{} basename {}", "-I{} dirname {}", "-I {} basename {}", "-I {} dirname {}"),
)
JSON_TOOL = Program("--sort-keys --compact --json-lines --no-ensure-ascii --indent=", "files", most=1)
# What `xargs` and `find -exec` may run. Given any number of files, each only reads them.
FILE_READERS = ("cat", "egrep", "fgrep", "grep", "head", "tail", "wc")

# `find` and `test` have a grammar of their own. Each of these is one word, and a value is the next word.
FIND_TESTS = """( ) ! -a -and -o -or -not -name= -iname= -path= -ipath= -wholename= -regex= -iregex= -type= -size=
    -mtime= -mmin= -ctime= -cmin= -perm= -user= -maxdepth= -mindepth= -empty -executable -readable -xdev -prune -print
    -print0 -printf= -ls -quit"""
FILE_TESTS = "-d -e -f -h -L -r -s -w -x"
TEXT_TESTS = {1: "-n -z", 2: "= != -eq -ne -lt -le -gt -ge"}  # by their number of operands

_GIT_DIFF = """-p -u --patch -s --no-patch -U=? --unified=? --raw --stat=? --numstat --shortstat --dirstat=? --summary
    --compact-summary --name-only --name-status -z --color=? --no-color --word-diff=? --color-words=? --check
    --minimal --patience --histogram -M=? --find-renames=? --no-renames --diff-filter= -S= -G= --pickaxe-regex -R
    --relative=? -b --ignore-space-change -w --ignore-all-space --ignore-blank-lines -W --function-context --abbrev=?
    --full-index --exit-code --quiet --no-ext-diff --no-textconv --no-prefix --oneline --find-object=
    --ignore-space-at-eol --stat-width= --color-moved=? -C=? --find-copies=?"""
_GIT_COMMITS = """-NUM -n= --max-count= --skip= --since= --after= --until= --before= --author= --committer= --grep=
    --all-match --invert-grep -i --regexp-ignore-case -E -F --merges --no-merges --first-parent --not --all
    --branches=? --tags=? --remotes=? --left-right --cherry-pick --cherry-mark --ancestry-path --full-history
    --simplify-by-decoration --date-order --topo-order --reverse --no-walk=? --pretty=? --format=? --oneline
    --abbrev-commit --date= --parents --graph"""
_GIT_REFS = "--contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format= --color=?"
_GIT_LOG = f"{_GIT_DIFF} {_GIT_COMMITS} --follow --decorate=? --no-decorate --source -g --walk-reflogs -m --cc"

GIT = {
    "blame": Program("-L= -w -s -l -e --show-email -n -f -p --porcelain --line-porcelain -M=? -C=?", "revisions"),
    "branch": Program(
        f"{_GIT_REFS} -a --all -r --remotes -v --verbose --list --show-current --no-color", "text", needs="--list"
    ),
    "cat-file": Program("-e -p -t -s --batch-check --batch-all-objects", "revisions"),
    "check-ignore": Program("-v --verbose -q --quiet -n --non-matching", "names"),
    "check-ref-format": Program("--branch --normalize --allow-onelevel", "text"),
    "cherry": Program("-v", "revisions"),
    # Other settings can hold a password, and a second operand would be the new value.
    "config": Program(
        "--get --local --global", "text", r"user\.(name|email)|(core|fetch|gc|init|maintenance|pull|push)\.\w+", most=1
    ),
    "count-objects": Program("-v -H"),
    "describe": Program("--all --tags --long --contains --abbrev=? --exact-match --match= --always", "revisions"),
    "diff": Program(f"{_GIT_DIFF} --cached --staged --merge-base", "revisions"),
    "diff-index": Program(f"{_GIT_DIFF} --cached", "revisions"),
    "diff-tree": Program(f"{_GIT_DIFF} -r --root --no-commit-id", "revisions"),
    "for-each-ref": Program(f"{_GIT_REFS} --count=", "text"),
    "fsck": Program("--full --dangling --no-dangling --unreachable --connectivity-only --no-reflogs --no-progress"),
    "grep": Program(f"{_GREP_COMMON} --cached --name-only --full-name -p -W", "revisions", script="pattern"),
    "log": Program(_GIT_LOG, "revisions"),
    "ls-files": Program(
        """-z -t -v -c --cached -d --deleted -m --modified -o --others -i --ignored -s --stage -u --unmerged
        --directory --exclude-standard --full-name --error-unmatch --debug --eol""",
        "names",
    ),
    "ls-tree": Program("-d -r -t -z -l --long --name-only --full-name --full-tree --abbrev=?", "names"),
    "merge-base": Program("-a --all --is-ancestor --fork-point --octopus", "revisions"),
    "name-rev": Program("--name-only --tags", "text"),
    # Any other word may be a subcommand, such as `expire`.
    "reflog": Program("-NUM --all --date=? --oneline --format=?", "text", pattern=r"HEAD|main|master|\w+/[\w./-]+"),
    "reflog show": Program(_GIT_LOG, "revisions"),
    "remote": Program("-v --verbose"),
    "remote get-url": Program("--push --all", "text"),
    "rev-list": Program(f"{_GIT_COMMITS} --count", "revisions"),
    "rev-parse": Program(
        """--verify -q --quiet --short=? --abbrev-ref=? --symbolic-full-name --show-toplevel --show-prefix --git-dir
        --git-common-dir --absolute-git-dir --is-inside-work-tree --is-bare-repository --is-shallow-repository""",
        "names",
    ),
    "shortlog": Program("-n --numbered -s --summary -e --email --all --no-merges --since= --until=", "revisions"),
    "show": Program(_GIT_LOG, "revisions"),
    "show-ref": Program("--tags --heads --verify --head -d --dereference -s --hash=? -q --quiet", "text"),
    "stash list": Program("-NUM --oneline --date= --stat=?"),
    "stash show": Program(_GIT_DIFF, "revisions"),
    "status": Program(
        "-v -s --short -b --branch --show-stash --porcelain=? --long -z -u=? --untracked-files=? --ignored=?", "names"
    ),
    "symbolic-ref": Program("-q --quiet --short", "text", most=1),  # a second operand would be the new value
    "tag": Program(f"{_GIT_REFS} -l --list -n=?", "text", needs="-l --list"),
    "verify-pack": Program("-v --verbose -s --stat-only", "names"),
    "worktree list": Program("--porcelain -v"),
}

_GH_JSON = "-R= --repo= --json= -q= --jq="
_GH_LIST = f"{_GH_JSON} -a= --assignee= -A= --author= -l= --label= -L= --limit= -S= --search= -s= --state="
_GH_ITEM = r"#?[\w./-]+|https://github\.com/[\w./-]+"  # a number, a branch, or a URL that is on GitHub itself
# The rest of the API also has variables, keys and webhooks, of every repository that the user can reach.
_GH_ENDPOINT = (
    r"/?repos(/([\w-][\w.-]*|\{owner\}|\{repo\}|:owner|:repo)){2}"
    r"(/(pulls|issues|commits|branches|tags|releases|labels|milestones|check-runs|check-suites|statuses|compare|readme"
    r"|contents|license|languages|contributors|topics|git/(refs?|trees|commits|tags)|actions/(runs|jobs|workflows))"
    r"(/\.?\w[\w.-]*)*/?)?"
    r"(\?[\w=&,.-]*)?"
)

GH = {
    "api": Program("-q= --jq= --paginate -X= --method=", "text", _GH_ENDPOINT),
    "issue list": Program(_GH_LIST),
    "issue view": Program(f"{_GH_JSON} -c --comments", "text", _GH_ITEM),
    "label list": Program(f"{_GH_JSON} -L= --limit= -S= --search="),
    "pr checks": Program(f"{_GH_JSON} --required", "text", _GH_ITEM),
    "pr diff": Program("-R= --repo= --color= --name-only --patch", "text", _GH_ITEM),
    "pr list": Program(f"{_GH_LIST} -B= --base= -H= --head= -d --draft"),
    "pr status": Program(_GH_JSON),
    "pr view": Program(f"{_GH_JSON} -c --comments", "text", _GH_ITEM),
    "release list": Program("-R= --repo= -L= --limit= --exclude-drafts --exclude-pre-releases"),
    "release view": Program(_GH_JSON, "text", r"[\w.-]+"),
    "repo view": Program("--json= -q= --jq= -b= --branch=", "text", r"[\w.-]+/[\w.-]+"),
    "run list": Program(f"{_GH_JSON} -b= --branch= -L= --limit= -u= --user= -w= --workflow="),
    "run view": Program(f"{_GH_JSON} -j= --job= --log --log-failed -v --verbose --exit-status", "text", r"\d+"),
    "workflow list": Program("-R= --repo= -a --all -L= --limit="),
}
