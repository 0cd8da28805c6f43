"""The objects that firmware links with the driver. Internal."""

load("@otbn_catalog//:catalog.bzl", "CATALOG")

def embedded_images(name):
    """Declares, for each target that hardware can run, a filegroup of its 18 .rv32embed.o files.

    Args:
      name: of an alias for the default target's filegroup. Only that target is part of `//...`.
    """
    for target, row in CATALOG["targets"].items():
        if "ext" not in row["features"]:
            native.filegroup(
                name = target,
                srcs = [
                    "//crypto:%s/%s%d_%s" % (target, scheme, number, operation)
                    for scheme, table in CATALOG["schemes"].items()
                    for number in table["sets"]
                    for operation in table["operations"]
                ],
                output_group = "rv32embed",
                tags = [] if target == CATALOG["default_target"] else ["manual"],
            )
    native.alias(name = name, actual = CATALOG["default_target"])
