"""What needs no allow of its own."""

from hookline.testing import event, fire

ALLOWED = ["make 2>&1", "make 2>/dev/null", "make >/dev/null 2>&1", "cd src && make", "cd src; cd ..; make"]
NOT_ALLOWED = [
    *("make 2>log", "make >/dev/null2", "cd src", "cd src >log && make", "cd && make", "cd - && make"),
    *("cd .. && make", "cd link && make", "cd $DIR && make", "cd s* && make", "cd missing; cd ..; make"),
    *("cd nested && make", "cd nested/src && make", "cd bare/refs && make", "CDPATH=.. cd src && make"),
]


def test_cd_in_the_project_and_discarded_output_are_neutral(project):
    project.config('[[rule]]\nname = "make"\ncommand = "make"\nallow = true\n')
    project.write("src/a", "")
    project.write("nested/src/a", "")
    project.git("init", "-q", "nested")
    project.git("init", "-q", "--bare", "bare")
    (project.root / "link").symlink_to(project.home)
    lines = [*ALLOWED, *NOT_ALLOWED]
    assert [line for line in lines if fire(event(shell=line, project_dir=project.root)).decision == "allow"] == ALLOWED
