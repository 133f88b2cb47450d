"""Takes people out of text, so that no symbol learned from it holds a name or an address."""

import random
import re
import string

FILES_ABOUT_PEOPLE = re.compile(
    r"(^|/)[^/]*(authors|change(s|log)|contributors|copying|copyright|credits|history|licen[cs]e"
    r"|maintainers|news|thanks|acknowledg|release.?notes)[^/]*$",
    re.IGNORECASE,
)
ROLE = r"(?:author|maintainer|translator|contributor|developer|credit|creator|acknowledge?ment)s?"
# These name people on lines that do not say so themselves.
CREDIT_BLOCK = re.compile(
    rf"""
      <((?:dc:)?{ROLE})\b .*? (?:</\1>|\Z)                               # XML
    | \b{ROLE}"?\ *[:=]\ * (?: \[ [^]]* \]? | \{{ [^}}]* \}}? )          # JSON, TOML
    | ^(?:\.SH|=head\d|\#+)\ +"?(?:{ROLE}|copyright|thanks)\b .*? (?=^(?:\.SH|=head|\#)|\Z)
    | ^\W*{ROLE}\W*?\n .*? (?:^[^\w\n]*\n|\Z)                            # up to a blank line
    """,
    re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE,
)
PERSONAL_LINE = re.compile(
    rf"""
      [\w>}}](?:@|&\#64;|&\#x40;|\\\(at)[\w-]+\\?&?\.\w | mailto: | \bat\b.*\bdot\b | [\[(]at[\])]
    | copyright(?!\W+(?:notice|holder|owner|law|and\b|licen)) | © | &copy; | \\\(co
    | \(c\)\ *(?-i:[\dA-Z]) | \b(?:19|20)\d\d\ *[-,]\ *(?:19|20)\d\d\b | all\ rights\ reserved
    | (?<![a-z])(?<!the\ ){ROLE}(?![a-z])(?!\W+(?:or|be|may|as\ is)\b)
    | \b(?:written|contributed|created|maintained|modified|translated|developed|ported|reported
        |signed-off|reviewed|acked|tested|patch|patches|suggested|adapted)[ -]by\b
    | \bthanks\b | \b(?:todo|fixme|note)\(\w+\)
    | franklin\ st | temple\ place | mass\ ave | \bboston\b | \bp\.?\ ?o\.?\ box | \bsuite\ \d
    | \b\d+\ \w+\ (?:street|avenue|road|parkway)\b | (?-i:\b[A-Z]{{2}},?\ +\d{{5}}\b)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Found by listing the pairs of capitalised words, and the hosts, that several samples share.
RECURRING_NAME = re.compile(
    "adler|aoki|faust|ghemawat|hertzog|jeff dean|lameter|murdock|nietzsche|norris|nwalsh|perens"
    "|potencier|rehmet|reitz|ronacher|ruyadorno|schuessler|stallman|andreas tille"
    "|torvalds|weinberg",
    re.IGNORECASE,
)
ACCOUNT = re.compile(r"(git(?:hub|lab)\.com[/:](?:sponsors/)?|/~|/home/|/Users/)[\w.-]+")
IPV4 = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
IPV6 = re.compile(r"\b[23][0-9a-f]{3}:[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){2,6}", re.IGNORECASE)
DOCUMENTATION_NETWORKS = ["192.0.2", "198.51.100", "203.0.113"]


def without_people(text: str, chance: random.Random) -> str:
    def other_account(match: re.Match[str]) -> str:
        # Random letters, because a fixed stand-in would be learned as a symbol.
        return match[1] + "".join(chance.choices(string.ascii_lowercase, k=5))

    lines = CREDIT_BLOCK.sub("", text).splitlines(keepends=True)
    kept = "".join(
        line for line in lines if not (PERSONAL_LINE.search(line) or RECURRING_NAME.search(line))
    )
    return ACCOUNT.sub(other_account, kept)


def without_ip_addresses(log: str, chance: random.Random) -> str:
    """An address that recurs gets the same stand-in, so that the log keeps its repeats."""
    stand_ins: dict[str, str] = {}

    def ipv4(match: re.Match[str]) -> str:
        address = f"{chance.choice(DOCUMENTATION_NETWORKS)}.{chance.randrange(1, 255)}"
        return stand_ins.setdefault(match[0], address)

    def ipv6(match: re.Match[str]) -> str:
        return stand_ins.setdefault(match[0], f"2001:db8::{chance.getrandbits(16):x}")

    return IPV6.sub(ipv6, IPV4.sub(ipv4, log))
