"""The libraries and images of every target in crypto/catalog.json. Internal.

otbn_pqc.catalog picks the same files, and //tests/bazel:test_images compares the results.
"""

load("@otbn_catalog//:catalog.bzl", "CATALOG")
load(":otbn.bzl", "otbn_binary", "otbn_library")

def _find(search_path, pattern):
    """Lists the files in some folders. A file hides one of the same name in a later folder."""
    files = {}
    for folder in search_path:
        for path in native.glob([folder + "/" + pattern], allow_empty = True):
            files.setdefault(path.rpartition("/")[2], path)
    return [files[file] for file in sorted(files)]

def _library(name, search_paths):
    otbn_library(
        name = name,
        srcs = [file for path in search_paths for file in _find(path, "*.s")],
        hdrs = [file for path in search_paths for file in _find(path, "*.inc")],
    )

def catalog_images(name):
    """Declares, for each target, TARGET/hash, TARGET/SCHEME, TARGET/IMAGE and a filegroup TARGET.

    Args:
      name: of an alias for the default target's filegroup. Only that target is part of `//...`.
    """
    for target, row in CATALOG["targets"].items():
        tags = [] if target == CATALOG["default_target"] else ["manual"]
        shared = [["common"], ["hash"], ["hash/" + row["hash"]]]
        _library(target + "/hash", shared)
        images = []
        for scheme, table in CATALOG["schemes"].items():
            library = target + "/" + scheme
            _library(library, shared + [[scheme], [scheme + "/" + k for k in row["kernels"]]])
            for number in table["sets"]:
                for operation in table["operations"]:
                    images.append("%s%d_%s" % (library, number, operation))
                    otbn_binary(
                        name = images[-1],
                        srcs = ["%s/images/%s.s" % (scheme, operation)],
                        defines = {"PARAMETER_SET": str(number)},
                        isa = row["features"],
                        tags = tags,
                        deps = [library],
                    )
        native.filegroup(name = target, srcs = images, tags = tags)
    native.alias(name = name, actual = CATALOG["default_target"])
