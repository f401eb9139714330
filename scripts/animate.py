"""Make the README's animation: `python -m scripts.animate`. It needs Chromium."""

import io
from pathlib import Path

from PIL import Image

from tests.browser.driver import Visit, chromium
from tests.processes import dashboard

TARGET = Path(__file__).parents[1] / "docs" / "explore.gif"
WIDTH, COLOURS = 880, 255
# A screenshot has no pointer of its own.
POINTER = """() => {
  const dot = document.body.appendChild(document.createElement("div"));
  dot.style.cssText = `position: fixed; left: -30px; z-index: 9999999; width: 20px; height: 20px;
    translate: -50% -50%; border-radius: 50%; background: #0006; border: 2px solid white;
    pointer-events: none`;
  const follow = ({ x, y }) => Object.assign(dot.style, { left: `${x}px`, top: `${y}px` });
  addEventListener("pointermove", follow, true);
}"""


def main() -> None:
    frames: list[tuple[Image.Image, int]] = []
    with dashboard() as (url, _), chromium() as browser:
        visit = Visit(browser, url, size=(1280, 720))

        def shoot(milliseconds: int) -> None:
            image = Image.open(io.BytesIO(visit.page.screenshot())).convert("RGB")
            frames.append((image.resize((WIDTH, WIDTH * 9 // 16), Image.LANCZOS), milliseconds))

        mouse = visit.page.mouse

        def move(place: tuple[float, float], milliseconds: int) -> None:
            mouse.move(*place)
            visit.settle()
            shoot(milliseconds)

        def click(name: str, milliseconds: int) -> None:
            visit.page.get_by_role("button", name=name, exact=True).click()
            visit.settle()
            shoot(milliseconds)

        visit.page.evaluate(POINTER)
        shoot(1800)
        click("World", 700)
        move(visit.cell(1, 3), 200)
        mouse.down()
        for cell in ((2, 3), (3, 3), (3, 2), (3, 1)):
            move(visit.cell(*cell), 180)
        mouse.up()
        move(visit.cell(3, 1), 2200)
        click("Agent 8", 800)
        click("Uniform", 2200)
        visit.click("Undo")
        click("Look", 900)
        box = visit.control("heterogeneity").get_by_role("slider").bounding_box()
        thumbs = [(box["x"] + 7 + (box["width"] - 14) * i / 10, box["y"] + 10) for i in range(11)]
        move(thumbs.pop(), 300)
        mouse.down()
        for thumb in reversed(thumbs):
            move(thumb, 200)
        mouse.up()
        move(thumbs[0], 2500)

    sheet = Image.new("RGB", (WIDTH, len(frames) * frames[0][0].height))
    for i, (image, _) in enumerate(frames):
        sheet.paste(image, (0, i * image.height))
    palette = sheet.quantize(COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (
        image.quantize(palette=palette, dither=Image.Dither.NONE) for image, _ in frames
    )
    durations = [milliseconds for _, milliseconds in frames]
    first.save(TARGET, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    main()
