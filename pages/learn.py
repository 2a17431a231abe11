"""Learn: short lessons, each a live experiment."""

from stsrgl.dashboard.learn.menu import choose_lesson
from stsrgl.dashboard.learn.two_columns import TwoColumns
from stsrgl.dashboard.page import page

with page("Learn", heading=False, linked=False):
    lesson = choose_lesson()
    lesson.show(TwoColumns.draw(lesson.title))
