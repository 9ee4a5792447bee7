"""What is drawn over the scene: the HUD, the minimap and the overlays."""
