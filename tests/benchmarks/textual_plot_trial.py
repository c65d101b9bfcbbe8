"""The app with textual-plot drawing the learning curve."""

from textual_plot import HiResMode, PlotWidget

from rl_tui.cli import main
from rl_tui.screens.main import MainScreen
from rl_tui.widgets.success import Success


async def mount_plot(screen):
    plot = PlotWidget(allow_pan_and_zoom=False)
    plot.can_focus = False
    await screen.mount(plot)

    def redraw():
        x, y, width, height = screen.query_one(Success).region
        plot.styles.position, plot.styles.offset = "absolute", (x, y + 2)
        plot.styles.width, plot.styles.height = width, max(1, height - 2)
        curve = screen.frame.curve
        plot.clear()
        for values in (curve.played, curve.greedy):
            plot.plot(curve.episodes, values, hires_mode=HiResMode.BRAILLE)

    screen.set_interval(1, redraw)


if __name__ == "__main__":
    Success._draw_curve = lambda *_: None
    MainScreen.on_mount = mount_plot
    main()
