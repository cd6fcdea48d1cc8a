"""What one source's config may do to the hooks of another."""

from collections import Counter
from collections.abc import Hashable

from hookline.base import system
from hookline.engine.hook import Hook
from hookline.policy.layer import Layer


def apply_overrides(layers: list[Layer]) -> None:
    """`layers` are in the order in which their hooks run, so the local file has the last word."""
    for layer in layers:
        _rename_clashing_hooks(layer.shared)
    for layer in layers:
        if layer.config.disabled or layer.config.hook_settings:
            layer.configure_others([other for other in layers if _reaches(layer, other)])
    for layer in layers:
        if layer.shared and layer.config.packs:
            _skip_repeated_packs(layer)


def _reaches(layer: Layer, other: Layer) -> bool:
    if not (layer.source.in_repository and other.source.in_repository) or layer.policy:
        return False
    if other in layer.shared:
        return True
    if layer.source.only_in_folder:  # a package only adds hooks
        return False
    if other.project_dir == layer.project_dir:
        return not layer.source.owns_folder  # it is the local file
    is_package = other.source.only_in_folder or bool(other.package_name)
    return is_package and system.is_inside(other.project_dir, layer.project_dir)


def _rename_clashing_hooks(policies: list[Layer]) -> None:
    """Put the policy's name into a name that two policies use, or an exception for one hook would switch off both.

    A pack's hooks keep their names, since they are the same hooks in each policy.
    """
    names = [{hook.config_names[0] for hook in layer.hooks if hook.kind != "pack"} for layer in policies]
    uses = Counter(name for of_one_policy in names for name in of_one_policy)
    for layer in policies:
        assert layer.policy
        prefix = layer.source.prefix
        source = layer.source._replace(prefix=f"{prefix}{layer.policy.name}:")
        for position, hook in enumerate(layer.hooks):
            if hook.kind != "pack" and uses[hook.config_names[0]] > 1:
                name = source.prefix + hook.name.removeprefix(prefix)
                layer.hooks[position] = hook._replace(name=name, source=source)


def _skip_repeated_packs(layer: Layer) -> None:
    """`init` turns the safety pack on, and so do most policies. Where they ask for the same hook, it runs once."""
    running = {
        _identity(shared, hook): hook.name
        for shared in layer.shared
        for hook in shared.hooks
        if hook.kind == "pack" and hook.enabled and not hook.problem
    }
    for position, hook in enumerate(layer.hooks):
        if running and hook.kind == "pack" and hook.enabled and _identity(layer, hook) in running:
            layer.hooks[position] = hook._replace(enabled=False, replaced_by=running[_identity(layer, hook)])


def _identity(layer: Layer, hook: Hook) -> Hashable:
    name = hook.name.removeprefix(layer.source.prefix)
    pack_options = layer.config.packs.get(name.partition(".")[0])
    options = hook.mode, hook.on_failure, hook.background, hook.timeout, hook.max_denials
    return name, hook.event, options, repr((hook.matcher.keys, pack_options, hook.program_options))
