"""Drawing what stands on the ground: trees, boulders and undergrowth."""
