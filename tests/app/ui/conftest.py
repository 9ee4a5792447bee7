import pytest


@pytest.fixture
def words_on_screen(screen, monkeypatch):
    """A function that draws a session's HUD, with no scene under it, and returns each piece of its text."""
    from sim.app.ui.text_canvas import TextCanvas

    words, draw_text = [], TextCanvas.text
    monkeypatch.setattr(
        TextCanvas, "text", lambda *given, **named: words.append(given[1]) or draw_text(*given, **named)
    )
    screen.compositor.overlays, renderer = True, screen.compositor.renderer
    monkeypatch.setattr(renderer, "draw", lambda scene, lay_out: (renderer.clear(scene.view.size), lay_out()))

    def draw(session):
        words.clear()
        screen.compositor._canvas._kept.clear()
        session.picture(screen)
        return list(words)

    return draw
