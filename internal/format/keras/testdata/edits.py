"""Usage: edits.py MODEL.h5 FOLDER. Saves the model again with h5py, changed in one way for each function here."""
import json
import shutil
import sys

import h5py
import numpy

KERNEL = "model_weights/dense_4/dense_4/kernel:0"
source, folder = sys.argv[1:]


def edit(change):
    name = shutil.copy(source, f"{folder}/{change.__name__}.h5")
    with h5py.File(name, "r+") as f:
        change(f)


def rewrite(name, group={}, **options):
    with h5py.File(source) as old, h5py.File(f"{folder}/{name}.h5", "w", **options) as new:
        def copy(path, item):
            if isinstance(item, h5py.Dataset):
                new[path] = item[()]
            else:
                new.create_group(path, **group).attrs.update(item.attrs)
        new.attrs.update(old.attrs)
        old.visititems(copy)


rewrite("rewritten")
rewrite("latest", libver="latest")
rewrite("v108", libver="v108")
rewrite("user_block", userblock_size=512)
rewrite("track_order", group={"track_order": True})


def replace(f, change=lambda values: values, path=KERNEL, **options):
    values = f[path][()]
    del f[path]
    f.create_dataset(path, data=change(values), **options)


def configure(f, change):
    config = json.loads(f.attrs["model_config"])
    change(config["config"]["layers"])
    f.attrs["model_config"] = json.dumps(config)


def add_layer(f, class_name, **config):
    configure(f, lambda layers: layers.append({"class_name": class_name, "config": {"name": "extra", **config}}))


@edit
def chunked(f): replace(f, chunks=(4, 50))
@edit
def compressed(f): replace(f, compression="gzip")
@edit
def big_endian(f): replace(f, dtype=">f4")
@edit
def half(f): replace(f, dtype="f2")
@edit
def double_nan(f): replace(f, lambda values: values * numpy.nan, dtype="f8")
@edit
def nan(f): f[KERNEL][3, 5:7] = [numpy.nan, -numpy.inf]
@edit
def zeros(f): f[KERNEL][...] = 0
@edit
def narrow_head(f): replace(f, lambda values: values[:, :200])
@edit
def narrow_block(f): replace(f, lambda values: values[:8], path="model_weights/encoder/dense_1/bias:0")
@edit
def no_weight(f): del f[KERNEL]
@edit
def no_layer(f): del f["model_weights/dense_4"]
@edit
def unlisted_layer(f): f["model_weights"].attrs["layer_names"] = f["model_weights"].attrs["layer_names"][:-1]
@edit
def unlisted(f): f["model_weights/stray"] = [1.0]
@edit
def second_name(f): f["again"] = f[KERNEL]
@edit
def cycle(f): f["model_weights/encoder/up"] = f["model_weights"]
@edit
def external_link(f): f["elsewhere"] = h5py.ExternalLink("other.h5", "/")
@edit
def lambda_layer(f): add_layer(f, "TimeDistributed", layer={"class_name": "Lambda", "config": {"name": "twice", "fill": float("nan")}})
@edit
def file_op(f): add_layer(f, "TFOpLambda", function="io.read_file")
@edit
def other_op(f): add_layer(f, "TFOpLambda", function="math.reduce_mean")
@edit
def other_heads(f): configure(f, lambda layers: layers[2]["config"].update(num_heads=8))
@edit
def other_rows(f): configure(f, lambda layers: layers[1]["config"].update(input_dim=300))
@edit
def bad_config(f): f.attrs["model_config"] = "{"
@edit
def not_keras(f): del f["model_weights"].attrs["layer_names"]


@edit
def lambda_alone(f):
    add_layer(f, "Lambda")
    del f["model_weights"]


@edit
def compact(f):
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    properties.set_layout(h5py.h5d.COMPACT)
    replace(f, lambda values: values * numpy.inf, dcpl=properties)


@edit
def unwritten(f):
    del f[KERNEL]
    f.create_dataset(KERNEL, (16, 201), "f4")


@edit
def external_data(f):
    del f[KERNEL]
    f.create_dataset(KERNEL, (16, 201), "f4", external=[("other.bin", 0, 16 * 201 * 4)])


@edit
def virtual(f):
    del f[KERNEL]
    layout = h5py.VirtualLayout((16, 201), "f4")
    layout[:] = h5py.VirtualSource("other.h5", "kernel", (16, 201))
    f.create_virtual_dataset(KERNEL, layout)


@edit
def soft_link(f):
    f.move(KERNEL, "moved")
    f[KERNEL] = h5py.SoftLink("/moved")


@edit
def split_names(f):
    attributes = f["model_weights"].attrs
    names = attributes.pop("layer_names")
    attributes["layer_names0"], attributes["layer_names1"] = names[:2], names[2:]


@edit
def large_group(f):
    for i in range(600):
        f.create_group(f"notes/{i}")


@edit
def optimizer_nan(f):
    f["optimizer_weights/m:0"] = [numpy.nan]
    f["optimizer_weights"].attrs["weight_names"] = ["m:0"]


@edit
def not_bilma(f):
    del f["model_weights/encoder"]
    f["model_weights"].attrs["layer_names"] = ["embedding", "dense_4"]
    configure(f, lambda layers: layers.pop(2))
