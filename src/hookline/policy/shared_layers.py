"""A layer for each shared policy that a config extends."""

import os
from functools import partial

from hookline.config.entries import Extends
from hookline.engine.sources import SHARED
from hookline.policy.layer import Layer
from hookline.policy.shared_copy import SharedCopy


def shared_layers(owner: Layer) -> list[Layer]:
    if owner.hooks:  # its config is broken, so what it extends is not known
        return []
    copy = SharedCopy(owner.folder, owner.changes)
    owner.notices += copy.notices(owner.config)
    return [_layer(owner, copy, policy) for policy in owner.config.extends]


def _layer(owner: Layer, copy: SharedCopy, policy: Extends) -> Layer:
    row = owner.source if owner.source.only_in_folder else SHARED  # what a package extends is part of that package
    source = row.in_folder(os.path.join(copy.folder, policy.name))._replace(prefix=owner.source.prefix + SHARED.prefix)
    layer = Layer(source, owner.project_dir, owner.changes, owner.deadlines, policy, partial(copy.verify, policy))
    layer.package_name = owner.package_name
    return layer
