"""Repositories that describe the checkout. They download nothing. Internal."""

def _host_tools_impl(rctx):
    dev = rctx.path(Label("//:bazelw")).realpath.dirname.get_child(".dev")
    stamps = [dev.get_child(name + ".stamp") for name in ["conda", "pip", "crates"]]
    for stamp in stamps:
        rctx.watch(stamp)
        if not stamp.exists:
            fail("otbn-pqc's tools are not installed: run '%s/bazelw version' once" % dev.dirname)

    rctx.file("tools.bzl", "".join([
        "%s = %r\n" % (name, str(dev.get_child(folder)))
        for name, folder in [
            ("BIN", "env/bin"),
            ("CARGO_DIR", "cargo"),
            ("FIRMWARE_BIN", "firmware/bin"),
        ]
    ]))

    # An input of every action, so that a new version of a tool or a package rebuilds.
    rctx.file("versions.txt", "".join([rctx.read(stamp) for stamp in stamps]))
    rctx.file("BUILD.bazel", 'exports_files(["versions.txt"])\n')

host_tools = repository_rule(_host_tools_impl, doc = "Finds the tools that ./bazelw installed.")

def _catalog_impl(rctx):
    table = json.decode(rctx.read(Label("//crypto:catalog.json")))
    rctx.file("catalog.bzl", "CATALOG = %r\n" % table)
    rctx.file("BUILD.bazel")

catalog = repository_rule(_catalog_impl, doc = "Makes crypto/catalog.json loadable.")
