"""What a notebook shows for a result."""

import base64
import html

from ascendsim.reports.pictures.style import Picture


def picture_with_text(text: str, picture: Picture) -> str:
    png, size = picture._repr_png_()
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    image = f'<img alt="timeline" src="{source}" style="width:{size["width"]}px; max-width:100%">'
    return f"<pre>{html.escape(text)}</pre>{image}"
