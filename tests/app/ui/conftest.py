import pytest


@pytest.fixture
def words_on_screen(screen, monkeypatch):
    """A function that draws a session with its HUD, and returns each piece of text that was drawn."""
    from sim.app.ui.text_canvas import TextCanvas

    words, draw_text = [], TextCanvas.text
    monkeypatch.setattr(
        TextCanvas, "text", lambda *given, **named: words.append(given[1]) or draw_text(*given, **named)
    )
    screen.compositor.overlays = True

    def draw(session):
        words.clear()
        session.picture(screen)
        return list(words)

    return draw
