"""Learn: short lessons, each a live experiment."""

from stsrgl.dashboard.learn.board import Board
from stsrgl.dashboard.learn.menu import choose_lesson
from stsrgl.dashboard.page import page

with page("Learn", heading=False):
    lesson = choose_lesson()
    lesson.show(Board.draw(lesson.title))
