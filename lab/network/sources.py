"""Where the recordings come from. docs/network.md gives their licences."""

from dataclasses import dataclass

KINDS = "speech", "vocal", "noise", "music"  # vocal is shouts, cries, laughter and song


@dataclass(frozen=True)
class Source:
    """The files whose paths match `take` and not `skip`.

    An origin is a Debian package, or a repository on GitHub as OWNER/NAME.
    """

    name: str
    kind: str
    weight: float  # among those of its kind
    origins: tuple[str, ...] = ()
    take: str = ""
    skip: str = "^$"
    minutes: float = 60  # at most


# Files in the games' sounds that hold a voice, or a creature close to one.
VOICED = (
    "(?i)laugh|scream|dead|death|zombie|die|_hit|-hit|_ment|npcs|warcry|male|choir|vox|robot|burp"
    "|human|voice|announcer|player|speech|radio|tavern|enemies|groan|wail|ugg|ugh|wee|news"
    "|restaurant|airport|goal|race_|gp_end|disco|jingle|wakawaka|aliens/|soldiers|civilians|mon_"
    "|Market|School|Croud|Residential|Shanty|University|Commune|Health|deal_damage|fatigue|music"
)
GAMES = ("btanks-data", "lincity-ng-data", "flare-game", "colobot-common-sounds")
ASTERISK = tuple(f"asterisk-core-sounds-{tongue}-g722" for tongue in ("en", "es", "fr", "it", "ru"))
GCOMPRIS = ("gcompris/GCompris-voices",)
READERS = tuple(
    f"rhasspy/dataset-voice-{name}" for name in ("nathalie", "kerstin", "kathleen", "flemishguy")
)

SOURCES = (
    Source("festvox", "speech", 0.4, ("festvox-ru",), "/wav/", minutes=30),
    Source("asterisk", "speech", 1.3, ASTERISK, skip="silence|beep|tone|monkeys|digits/|letters/"),
    Source("fillets", "speech", 2, ("fillets-ng-data-cs", "fillets-ng-data-nl"), minutes=120),
    Source("kde", "speech", 0.6, ("klettres-data", "ktuberling-data")),
    Source("tuxpaint", "speech", 0.9, ("tuxpaint-stamps-default",), r"_desc(_\w+)?\.ogg"),
    Source("ocean", "speech", 2, ("jimbozhang/speechocean762",), minutes=240),
    Source("lessons", "speech", 3.2, GCOMPRIS, "/intro/", minutes=200),
    Source("words", "speech", 0.8, GCOMPRIS, "/(words|misc|colors)/"),
    Source("readers", "speech", 1.3, READERS, minutes=100),
    Source("taunts", "speech", 0.3, ("hedgewars-data",), "/voices/", "Robot"),
    Source("babies", "vocal", 1, ("gveres/donateacry-corpus",), skip="burping", minutes=40),
    Source("notes", "vocal", 0.4, ("vocobox/human-voice-dataset",), "/exports/mono/"),
    Source("growls", "vocal", 0.3, ("sfzinstruments/karoryfer.272-merry-orks",), skip="consonant"),
    Source(
        "shouts",
        "vocal",
        1.5,
        ("scratch", "hedgewars-data", "wesnoth-1.16-data", "ufoai-sound", "megaglest-data"),
        r"/Vocals/|/Human/(Laugh|Scream|Baby)|/Singer/|/voices/.*/(Laugh|Nooo|Ow\d|Kamikaze)"
        r"|/(human|dwarf|elf|mermaid)-[^/]*(die|hit|laugh)|/(soldiers|civilians)/"
        r"|/(archer|archmage|guard|initiate|princess|shaman|s\w+man|valkyrie|warrior|worker)_die",
        "Robot|BeatBox",
    ),
    Source("effects", "noise", 3, GAMES, "/sound(s|fx)/", VOICED),
    Source(
        "things",
        "noise",
        2.5,
        ("Fris0uman/CDDA-Soundpacks", "minetest-data", "widelands-data", "wesnoth-1.16-data"),
        "sounds?/",
        VOICED,
    ),
    Source(
        "places",
        "noise",
        3,
        ("ufoai-sound", "redeclipse-data", "megaglest-data", "supertuxkart-data"),
        "/(ambience|footsteps|doors|tilesets|sfx)/",
        VOICED,
        minutes=100,
    ),
    Source(
        "outdoors",
        "noise",
        2.5,
        ("0ad-data",),
        "/audio/(ambient|resource|attack/(fire|impact)|actor/(fauna|ship|gate|singlesteps))/",
        "/building/",
    ),
    Source("samples", "noise", 0.6, ("sonic-pi-samples",), "/samples/", VOICED),
    Source(
        "stamps",
        "noise",
        0.6,
        ("tuxpaint-stamps-default",),
        "/(birds|insects|household|vehicles|naturalforces|hobbies)/",
        "_desc",
    ),
    Source("keys", "noise", 0.4, ("tplai/kbsim",)),
    Source(
        "music",
        "music",
        1,
        (*GAMES, "drascula-music", "widelands-data", "supertuxkart-data", "hedgewars-data"),
        "(?i)/(music|tunes|audio)/",
        minutes=160,
    ),
)
