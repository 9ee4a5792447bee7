"""The lesson's pages in order: their words, and what each sets up. `figures` draws on them, by name."""

from dataclasses import dataclass

from sim.app.ui.lesson import cells
from sim.app.ui.lesson.cells import CellExhibit
from sim.app.ui.lesson.vehicles import VehicleExhibit, basic, sprung, without_belly_rule

# Heights in metres. The first row is the south edge, which is nearest the eye.
_LUMPS = (
    (0.3, 0.2, 0.2, 0.6, 0.5, 0.7),
    (0.4, 0.3, 0.4, 0.7, 0.9, 0.8),
    (0.5, 0.8, 0.7, 0.8, 1.1, 0.9),
    (0.6, 1.0, 0.9, 0.9, 1.0, 1.2),
)
_HUMPS = (  # on the left and right in turn, so that four wheels are seldom in one plane
    (0.3, 0.65, 0.7, 0.45, 0.3, 0.35, 0.6),
    (0.4, 0.6, 0.65, 0.5, 0.4, 0.45, 0.6),
    (0.5, 0.5, 0.5, 0.6, 0.8, 0.85, 0.8),
    (0.6, 0.5, 0.5, 0.7, 0.95, 1.0, 0.9),
)
_CREST = ((0.4, 0.45, 0.55, 0.85, 1.3, 1.55, 1.3, 0.85, 0.55, 0.45, 0.4),) * 5
_DITCH = ((1.6, 0.9, 0.2, 0.9, 1.6),) * 4
_BANK = [[0.3 + rise * row for rise in (0.15, 0.25, 0.4, 0.45, 0.45, 0.4, 0.25, 0.15)] for row in range(4)]


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    text: str
    task: str  # something to try or to look for. An action's name in braces stands for its key
    exhibit: CellExhibit | VehicleExhibit
    captions: tuple[str, ...] = ()  # of the panes


_SIMPLE_AND_SPRUNG = "The simple pose (basic)", "With springs (sprung)"

PAGES = (
    Page(
        "steps",
        "One height for each cell makes steps",
        "A computer keeps the ground as a grid of heights, 1 m apart: the yellow corners. How high is it "
        "in between? The easiest answer gives each square, or cell, one height. Then the wheel hits steps.",
        "Drag a corner up or down. Can you make a hill with no steps?",
        CellExhibit([cells.one_height]),
    ),
    Page(
        "board",
        "Four corners are no flat plane",
        "So tilt the cell, like a stiff board. It can always rest on three corners, but it misses the "
        "fourth, just as a table wobbles on an uneven floor. That leaves a crack beside the next cell.",
        "Drag the corners until the gap closes. Real ground is seldom so lucky.",
        CellExhibit([cells.flat_board]),
    ),
    Page(
        "diagonal",
        "Two triangles: but which diagonal?",
        "Fold the board into two triangles, and it reaches all four corners. But there are two diagonals "
        "to fold along. One makes a ridge and the other a valley, from the very same corners.",
        "The fold changes whenever the wheel turns back. Which is the true ground?",
        CellExhibit([cells.cut_sw_to_ne, cells.cut_nw_to_se]),
    ),
    Page(
        "centre",
        "A centre point mends both",
        "Add a fifth point in the centre, at the mean height of the four corners, and join it to each of "
        "them. The four flat triangles leave no step and no crack, and neither diagonal is favoured.",
        "Drag any corner: the centre stays halfway between ridge and valley.",
        CellExhibit([cells.four_triangles]),
    ),
    Page(
        "height",
        "Now every spot has a height",
        "All the ground that you drive on is made like this. To find the height of a spot, measure u east "
        "and v north from the centre. Two signs pick its triangle, and that triangle's slopes do the rest.",
        "Stop the wheel with {pause}, and check the sum.",
        CellExhibit([cells.four_triangles], y=0.3, reach=0.49 - cells.RADIUS, inset=True),
    ),
    Page(
        "trike",
        "The trike: three points, one plane",
        "How should a vehicle sit on that ground? Look up the height under each wheel. Three points "
        "always lie in one flat plane, which is why a stool never wobbles. Stand the trike on that plane.",
        "Three heights give the trike's own height and tilt, which are called its pose.",
        VehicleExhibit("trike", _LUMPS, [basic], reach=0.9, angles=(-28, 24), opacity=0.4),
    ),
    Page(
        "car",
        "The car: four midpoints",
        "Four wheels bring back the wobbly table: no plane fits them all. So take the points halfway "
        "between them. The line from back to front lifts the nose, and the other line leans the body.",
        "The lines cross at the mean of the four heights: the centre point again!",
        VehicleExhibit("car", _HUMPS, [basic], reach=0.9, angles=(-24, 32), opacity=0.25),
    ),
    Page(
        "tank",
        "The tank: the belly rule",
        "A tank takes its midpoints from its four end wheels. They are so far apart that a hilltop fits "
        "between them unnoticed. So also look up the height under its belly. If that is higher, lift it.",
        "Watch the left tank's middle wheels, and the right one's end wheels.",
        VehicleExhibit("tank", _CREST, [without_belly_rule, basic], reach=0.7, angles=(-4, 8)),
        ("Without the rule", "With the belly rule"),
    ),
    Page(
        "springs",
        "Springs put every wheel on the ground",
        "So far the wheels were fixed to the body. That simple pose is quick to find, but some wheels "
        "float and others sink. Hang each on a spring instead, and it slides until it meets the ground.",
        "This is the same car at the same spot, twice. Compare the wheels.",
        VehicleExhibit("car", _HUMPS, [basic, sprung], reach=0.9, angles=(-6, 6)),
        _SIMPLE_AND_SPRUNG,
    ),
    Page(
        "rims",
        "A wheel is round",
        "The simple pose looks only straight down from each axle, so in a ditch the tyres cut into the "
        "banks. With springs, the program looks all round each tyre for the spot that touches first.",
        "Watch the pink spots: on a slope they are not under the axles.",
        VehicleExhibit("trike", _DITCH, [basic, sprung], reach=0.2, angles=(-3, 8)),
        _SIMPLE_AND_SPRUNG,
    ),
    Page(
        "weight",
        "The springs balance the weight",
        "Weight pulls straight down, and a spring pushes harder the more it is squeezed. The body sinks "
        "and tilts until they balance. On a bank the low wheels carry more, so the car leans further.",
        "In your drive, {explain} shows the live numbers, and {contact} turns the springs off or on.",
        VehicleExhibit("car", _BANK, [basic, sprung], reach=1.8, angles=(-86, 10), opacity=0.45),
        _SIMPLE_AND_SPRUNG,
    ),
)
