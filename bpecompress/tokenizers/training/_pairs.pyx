"""Keeps the counts and scores of all pairs in a corpus's words up to date, merge after merge.

Each pair lists where it occurs, so a merge costs time only where it changes something.
"""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from bpecompress._core.base.hints cimport prefetch
from bpecompress.tokenizers.base._containers cimport NONE, Buffer, Map, key_of
from bpecompress.tokenizers.base._signals cimport heed_signals
from bpecompress.tokenizers.base._utf8 cimport char_size, code_point
from bpecompress.tokenizers.base._words cimport Word
from bpecompress.tokenizers.training._counting cimport WordCounts


cdef enum Scoring:
    FREQUENCY
    LIKELIHOOD
    RATIO

SCORES = {"frequency": FREQUENCY, "likelihood": LIKELIHOOD, "ratio": RATIO}
# This is added to a character that does not start its word. It lies above every code point.
CONTINUING = 1 << 21

cdef enum:
    # Scores use a symbol's count as last stated. It is stated afresh, and all the symbol's pairs
    # are scored again, once it has moved by one part in this many.
    SYMBOL_TOLERANCE = 64
    TOTAL_TOLERANCE = 1024
    RATIO_BOUND = 2  # This is above any ratio: no pair occurs more often than its halves.


cdef struct Place:
    uint32_t symbol  # It is NONE once it is merged into the one before.
    uint32_t before  # These two are NONE at the ends of a word.
    uint32_t after
    uint32_t pair  # This symbol and the next form this pair.
    uint64_t weight


cdef struct Link:
    uint32_t value
    uint32_t next


cdef struct Pair:
    uint32_t left
    uint32_t right
    int64_t count
    double offered  # The score of its one valid offer, or -INFINITY.
    uint32_t places  # The first link of a list, which may hold places where it no longer is.
    uint8_t is_stale  # Its score may have risen since it was last offered.
    uint8_t is_banned
    uint8_t is_watched  # Its halves list it.


cdef struct Symbol:
    int64_t count
    int64_t stated
    uint32_t start  # Its spelling starts here in `spellings`.
    uint32_t size
    uint32_t watched  # The first link of a list of pairs.


# The heap holds an offer for each pair that is at least its score. An offer is checked at the top.
cdef struct Offer:
    double score
    uint32_t pair


@cython.final
cdef class Pairs:
    """It belongs to one run of training, and so to one thread."""

    cdef Buffer places, links, pairs, symbols, spellings, heap, stale
    cdef Map numbers  # It maps two symbols to the number of their pair.
    cdef Scoring scoring
    cdef int64_t total, stated_total
    cdef size_t steps

    def __cinit__(self, Scoring scoring):
        self.places, self.links, self.pairs, self.symbols = Buffer(), Buffer(), Buffer(), Buffer()
        self.spellings, self.heap, self.stale, self.numbers = Buffer(), Buffer(), Buffer(), Map()
        self.scoring = scoring

    def define(self, bytes spelling not None):
        """Add the next symbol. Ties go to the smaller left spelling, then the smaller right."""
        cdef Symbol symbol = Symbol(
            count=0, stated=0, start=self.spellings.size, size=len(spelling), watched=NONE
        )
        self.symbols.append(&symbol, sizeof(symbol))
        self.spellings.append(<const char*>spelling, len(spelling))

    def load(self, WordCounts counts not None, dict alphabet not None, bint by_byte):
        """`alphabet` maps bytes or characters, also with CONTINUING, to their symbols."""
        cdef Map symbol_of = Map()
        for unit, symbol in alphabet.items():
            symbol_of.insert(unit, symbol)
        cdef const uint8_t* text = counts.words.text.data
        cdef size_t i, at, size, count = 0
        cdef uint32_t value, continuing = CONTINUING
        cdef Place place
        cdef Word word
        with nogil:
            self.places.reserve(counts.words.text.size * sizeof(Place))
            for i in range(counts.words.count()):
                word, place.weight = counts.words.at(i), (<uint64_t*>counts.counts.data)[i]
                at, place.before, place.after, place.pair = word.start, NONE, NONE, NONE
                while at < word.end:
                    heed_signals(count)
                    size = 1 if by_byte else char_size(text + at, text + word.end)
                    value = code_point(text + at, size) + continuing * (at > word.start)
                    place.symbol = symbol_of.find(value).value
                    self.places.append(&place, sizeof(place))
                    self.symbol(place.symbol).count += place.weight
                    self.total += place.weight
                    if place.before != NONE:
                        self.place(place.before).after = count
                        self.gain(place.before)
                    at, place.before, count = at + size, count, count + 1
            for i in range(self.symbols.size // sizeof(Symbol)):
                self.symbol(i).stated = self.symbol(i).count
            self.stated_total = self.total
            self.offer_stale()

    def take_best(self):
        """Return the best pair's number, halves, count and score, or None if no pair is left.

        The pair is out of the running until it is passed to `restore`.
        """
        cdef Offer offer
        cdef Pair* pair
        while self.heap.size:
            self.step()
            offer = self.pop()
            pair = self.pair(offer.pair)
            if offer.score != pair.offered:
                continue
            pair.offered = -INFINITY
            if pair.count == 0 or pair.is_banned:
                continue
            if not pair.is_watched and self.scoring != FREQUENCY:
                self.watch(offer.pair)
                self.push(offer.pair)
            elif offer.score != self.score(pair):
                self.push(offer.pair)
            else:
                pair.is_banned = True
                return offer.pair, pair.left, pair.right, pair.count, offer.score
        return None

    def restore(self, uint32_t number):
        self.pair(number).is_banned = False
        self.push(number)

    def merge(self, uint32_t number, uint32_t joined):
        cdef uint32_t at, link = self.pair(number).places
        cdef uint32_t left = self.pair(number).left, right = self.pair(number).right
        cdef int64_t merged = 0
        cdef Link* links
        with nogil:
            while link != NONE:
                self.step()
                links = <Link*>self.links.data
                at, link = links[link].value, links[link].next
                if link != NONE:
                    prefetch(self.place(links[link].value))
                if self.place(at).pair != number:
                    continue
                while left == right and self.follows_same_pair(at):
                    at = self.place(at).before  # A run is merged from its left end.
                while at != NONE and self.place(at).pair == number:
                    self.step()
                    merged += self.place(at).weight
                    at = self.merge_at(at, joined)
            self.total -= merged
            if self.total < self.stated_total - self.stated_total // TOTAL_TOLERANCE:
                self.stated_total = self.total
            self.recount(left, -merged)
            self.recount(right, -merged)
            self.recount(joined, merged)
            self.offer_stale()

    cdef inline int step(self) except -1 nogil:
        self.steps += 1
        return heed_signals(self.steps)

    cdef inline Place* place(self, size_t number) noexcept nogil:
        return <Place*>self.places.data + number

    cdef inline Pair* pair(self, size_t number) noexcept nogil:
        return <Pair*>self.pairs.data + number

    cdef inline Symbol* symbol(self, size_t number) noexcept nogil:
        return <Symbol*>self.symbols.data + number

    cdef inline int64_t link(self, uint32_t value, uint32_t first) except -1 nogil:
        (<Link*>self.links.extend(sizeof(Link)))[0] = Link(value, first)
        if self.links.size // sizeof(Link) >= NONE:
            with gil:
                raise ValueError("the corpus has too many distinct words; train on a sample")
        return self.links.size // sizeof(Link) - 1

    cdef int watch(self, uint32_t number) except -1:
        cdef Pair* pair = self.pair(number)
        pair.is_watched = True
        self.symbol(pair.left).watched = self.link(number, self.symbol(pair.left).watched)
        self.symbol(pair.right).watched = self.link(number, self.symbol(pair.right).watched)
        return 0

    cdef inline bint follows_same_pair(self, uint32_t at) noexcept nogil:
        cdef const Place* place = self.place(at)
        return place.before != NONE and self.place(place.before).pair == place.pair

    cdef int64_t merge_at(self, uint32_t at, uint32_t joined) except -1 nogil:
        """Returns the place after the new symbol."""
        cdef Place* place = self.place(at)
        cdef uint32_t absorbed = place.after
        self.lose(place.before)
        self.lose(at)
        self.lose(absorbed)
        place.symbol, place.after = joined, self.place(absorbed).after
        if place.before != NONE:
            self.gain(place.before)
        if place.after != NONE:
            self.place(place.after).before = at
            self.gain(at)
        return place.after

    cdef inline int lose(self, uint32_t at) except -1 nogil:
        if at != NONE and self.place(at).pair != NONE:
            self.pair(self.place(at).pair).count -= self.place(at).weight
            if self.scoring == LIKELIHOOD and self.pair(self.place(at).pair).is_watched:
                self.mark_stale(self.place(at).pair)  # A gain below zero rises as its count falls.
            self.place(at).pair = NONE
        return 0

    cdef inline int gain(self, uint32_t at) except -1 nogil:
        cdef Place* place = self.place(at)
        cdef uint32_t right = self.place(place.after).symbol
        cdef Pair new = Pair(
            left=place.symbol, right=right, count=0, offered=-INFINITY, places=NONE,
            is_stale=False, is_banned=False, is_watched=False,
        )
        cdef size_t count = self.pairs.size // sizeof(Pair)
        place.pair = self.numbers.insert(key_of(new.left, new.right), count).value
        if place.pair == count:
            self.pairs.append(&new, sizeof(new))
        cdef Pair* pair = self.pair(place.pair)
        pair.count += place.weight
        pair.places = self.link(at, pair.places)
        return self.mark_stale(place.pair)

    cdef inline int mark_stale(self, uint32_t number) except -1 nogil:
        if not self.pair(number).is_stale:
            self.pair(number).is_stale = True
            self.stale.push(number)
        return 0

    cdef int recount(self, uint32_t number, int64_t change) except -1 nogil:
        cdef Symbol* symbol = self.symbol(number)
        cdef uint32_t link = symbol.watched
        symbol.count += change
        if change > 0 or symbol.count < symbol.stated - symbol.stated // SYMBOL_TOLERANCE:
            symbol.stated = symbol.count
            while link != NONE:
                self.step()
                self.mark_stale((<Link*>self.links.data)[link].value)
                link = (<Link*>self.links.data)[link].next
        return 0

    cdef int offer_stale(self) except -1 nogil:
        cdef size_t i
        cdef uint32_t number
        for i in range(self.stale.size // sizeof(uint32_t)):
            heed_signals(i)
            number = (<uint32_t*>self.stale.data)[i]
            self.pair(number).is_stale = False
            if self.pair(number).count and not self.pair(number).is_banned:
                self.push(number)
        self.stale.size = 0
        return 0

    cdef inline double score(self, const Pair* pair) noexcept nogil:
        """Until a pair is watched, this is a bound that holds however the counts fall."""
        cdef double count = pair.count, total = self.stated_total
        if self.scoring == FREQUENCY:
            return count
        if not pair.is_watched:
            return RATIO_BOUND if self.scoring == RATIO else count * (1 + log(total / count))
        cdef double product = <double>self.symbol(pair.left).stated * self.symbol(pair.right).stated
        return count / product if self.scoring == RATIO else count * log(count * total / product)

    cdef inline int compare(self, uint32_t first, uint32_t second) noexcept nogil:
        cdef const Symbol* a = self.symbol(first)
        cdef const Symbol* b = self.symbol(second)
        cdef const uint8_t* text = self.spellings.data
        if first == second:
            return 0
        return memcmp(text + a.start, text + b.start, min(a.size, b.size)) or <int>(a.size - b.size)

    cdef inline bint beats(self, Offer a, Offer b) noexcept nogil:
        if a.score != b.score:
            return a.score > b.score
        return (
            self.compare(self.pair(a.pair).left, self.pair(b.pair).left)
            or self.compare(self.pair(a.pair).right, self.pair(b.pair).right)
        ) < 0

    cdef inline void sift_up(self, size_t at, Offer offer) noexcept nogil:
        cdef Offer* heap = <Offer*>self.heap.data
        while at and self.beats(offer, heap[(at - 1) // 2]):
            heap[at] = heap[(at - 1) // 2]
            at = (at - 1) // 2
        heap[at] = offer

    cdef int push(self, uint32_t number) except -1 nogil:
        cdef size_t count = self.heap.size // sizeof(Offer)
        cdef double score = self.score(self.pair(number))
        if score > self.pair(number).offered:
            self.pair(number).offered = score
            self.heap.extend(sizeof(Offer))
            self.sift_up(count, Offer(score, number))
        return 0

    cdef Offer pop(self) noexcept nogil:
        cdef Offer* heap = <Offer*>self.heap.data
        cdef size_t child, at = 0, count = self.heap.size // sizeof(Offer)
        cdef Offer best = heap[0], last = heap[count - 1]
        while 2 * at + 2 < count:
            child = 2 * at + 1 + self.beats(heap[2 * at + 2], heap[2 * at + 1])
            heap[at], at = heap[child], child
        self.sift_up(at, last)
        self.heap.size = (count - 1) * sizeof(Offer)
        return best
