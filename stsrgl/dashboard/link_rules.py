"""Edit the settings that forbid and require links, one link at a time."""

from collections.abc import Collection, Mapping

from stsrgl.known_links import EDGE, Link, links_in, links_text
from stsrgl.settings import Settings

LISTS, DISTANCE = ("forbid", "require"), "max_distance"


def takes_rules(settings: Settings) -> bool:
    return set(LISTS) <= settings.declarations().keys()


def rules_in(settings: Settings) -> dict[Link, str]:
    """Each link that the settings name, with the list that it is on."""
    return {link: name for name in LISTS for link in links_in(vars(settings).get(name, ""))}


def with_rule(settings: Settings, link: Link, rule: str) -> Settings:
    """With this link on the list called `rule` and on no other, or else on neither."""
    same = {link, Link(*link[::-1])} if link.kind == EDGE else {link}
    others = {each: name for each, name in rules_in(settings).items() if each not in same}
    return with_rules(settings, others | {link: rule})


def among(settings: Settings, sensors: Collection[str]) -> Settings:
    """Without the rules that name any other sensor."""
    rules, known = rules_in(settings), {None, *sensors}
    kept = {link: name for link, name in rules.items() if {link.source, link.target} <= known}
    return settings if kept == rules else with_rules(settings, kept)


def without_rules(settings: Settings) -> Settings:
    """For another network, of which nothing is known yet."""
    return with_rules(settings, {}).replace(**{DISTANCE: 0}) if takes_rules(settings) else settings


def with_rules(settings: Settings, rules: Mapping[Link, str]) -> Settings:
    """With these links on the lists, and no others."""
    if not takes_rules(settings):
        return settings
    lists = {name: [link for link in rules if rules[link] == name] for name in LISTS}
    return settings.replace(**{name: links_text(links) for name, links in lists.items()})
