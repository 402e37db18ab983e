"""What a person does in the app, for the tests that drive a browser."""

import numpy as np


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def confirmed(page):
    return page.locator(".confirmed .name")


def drag(page, box, width=480):
    """From one corner of a box to the other, in the coordinates of a picture of this width."""
    shown = page.locator(".stage .plate").bounding_box()
    start, end = np.reshape(box, (2, 2)) * shown["width"] / width + (shown["x"], shown["y"])
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def give(page, gesture, name, content):
    """Drop or paste a file."""
    page.evaluate(
        """([gesture, name, bytes]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], name));
            const event = new Event(gesture, {bubbles: true, cancelable: true});
            document.body.dispatchEvent(Object.assign(event, {dataTransfer: data, clipboardData: data}));
        }""",
        [gesture, name, list(content)],
    )


def come_back(page):
    """Return from another window, which makes the page look at once for what its next poll would find."""
    page.evaluate("dispatchEvent(new Event('focus'))")
