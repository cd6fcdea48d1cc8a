import os

import pytest

from hookline import with_slashes
from hookline.shell import files, read


@pytest.mark.parametrize(
    ("line", "reads", "writes"),
    [
        ("cat a <b >c 2>&1 2>/dev/null", "b a", "c"),
        ("head -n 5 a", "a", ""),
        ("grep -A 3 .env a", "a", ""),
        ("rg -e x -g '*.py' a", "a", ""),
        ("sed -n 1p a", "a", ""),
        ("sed -i.safe s/a/b/ a", "a", "a"),
        ("sed -Ei '' s/a/b/ a", "a", "a"),
        ("sed -E s/a/b/ a", "a", ""),
        ("perl -pi -e s/a/b/ a", "a", "a"),
        ("perl -pe s/a/b/ a", "a", ""),
        ("awk -F : '{print}' a", "a", ""),
        ("jq --arg k v .x a", "a", ""),
        ("cp a b", "a", "b"),
        ("cp a dir", "a", "dir/a"),
        ("mv -t dir a", "", "a dir/a"),
        ("ln -s a b", "", "b"),
        ("scp a host:x", "a", ""),
        ('rm -rf a "$b" ../$c', "", "a"),
        ('cat dir/$a.txt "dir/$(date +%s)"', "dir/….txt dir/…", ""),
        ("cp -S a b", "a", "b"),
        ("chmod 600 a", "", "a"),
        ("dd if=a of=b", "a", "b"),
        ("curl -d @a -F f=@b -o c https://example.invalid", "a b", "c"),
        ("curl -sO --output-dir dir https://example.invalid/x/a?b=/c", "", "dir/a"),
        ("wget -P dir -o log https://example.invalid/a https://example.invalid", "", "dir/a log"),
        ('wget -qO- example.invalid/a; wget --spider example.invalid/a; wget "$url" "x/$name"', "", ""),
        ("tar czf a.tgz b", "b", "a.tgz"),
        ("git -C dir add a", "dir/a", ""),
        ("git checkout main -- a", "", "a"),
        ("git restore --staged a", "", ""),
        ("find a b -delete", "", "a b"),
        ("find -L a -mindepth 1 -type f -exec rm {} +", "", "a"),
        ("find a -name '*.pyc' -delete", "", ""),
        ("source a", "a", ""),
        ("cat *", "dir x.txt", ""),
        ("cat .e*", ".env", ""),
        ("cat '.e*'", ".e*", ""),
        ('for f in .e*; do cat "$f"; done', ".env", ""),
        ("ls .env; test -f .env; stat .env; echo .env", "", ""),
    ],
)
def test_files(line, reads, writes, tmp_path):
    (tmp_path / "dir").mkdir()
    (tmp_path / ".env").touch()
    (tmp_path / "x.txt").touch()
    found = [files(command) for command in read(line, str(tmp_path), home="/h").commands]
    assert [with_slashes(os.path.relpath(path, tmp_path)) for each in found for path in each.reads] == reads.split()
    assert [with_slashes(os.path.relpath(path, tmp_path)) for each in found for path in each.writes] == writes.split()
