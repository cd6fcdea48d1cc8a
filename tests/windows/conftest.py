from tests.sandbox import WINDOWS

# The tests in native/ need Windows. The others run on Linux, and start Wine.
collect_ignore_glob = ["test_*.py"] if WINDOWS else ["native"]
