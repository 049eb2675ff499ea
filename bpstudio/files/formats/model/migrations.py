"""Each step takes a model file from one version to the next. The first version needs none."""

from bpstudio.files.formats.versions import Migration

STEPS: tuple[Migration, ...] = ()
