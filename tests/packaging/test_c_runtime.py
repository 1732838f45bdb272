"""libtalus_runtime as a game gets it: small, and with nothing but the C API showing."""

import re

from c_library import HEADER, LIBRARY, declared_functions, run

# The C and C++ libraries, then the six that the manual names.
SYSTEM = {"ld-linux-x86-64", "ld-linux-aarch64", "libc", "libgcc_s", "libm", "libstdc++"}
OWN = {"libdeflate", "libfmt", "libhwy", "libsqlite3", "libxxhash", "libzstd"}


def test_it_needs_only_the_libraries_that_the_manual_names():
    needed = set(re.findall(r"\(NEEDED\).*\[(.*?)\.so", run("readelf", "-d", LIBRARY)))
    assert needed - SYSTEM == OWN
    # Those bring no others with them.
    loaded = set(re.findall(r"^\s*(\S+?)\.so\S* =>", run("ldd", LIBRARY), re.M))
    assert loaded - SYSTEM == OWN


def test_it_exports_the_c_api_without_the_jobs():
    symbols = run("nm", "-D", "--defined-only", LIBRARY).splitlines()
    assert {line.split()[-1] for line in symbols} == declared_functions(HEADER) - {"talus_run"}
