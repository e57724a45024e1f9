"""Looking at the maze that a page has drawn."""


def pixels_of(tab, *names):
    """Count the maze's pixels in each of these colours."""
    script = """names => {
        const { width, height } = $("maze");
        const pixels = new DataView($("maze").getContext("2d").getImageData(0, 0, width, height).data.buffer);
        const wanted = names.map((name) => parseInt(colour(name).slice(1) + "ff", 16));
        const counts = names.map(() => 0);
        for (let at = 0; at < pixels.byteLength; at += 4) {
            const index = wanted.indexOf(pixels.getUint32(at));
            if (index >= 0) counts[index]++;
        }
        return counts;
    }"""
    return tab.evaluate(script, list(names))
