"""The `cascade` backbone: measure what can be measured, and ask small models only for the rest."""

from scenewright.plugins.backbones.cascade.backbone import Cascade

__all__ = ["Cascade"]
