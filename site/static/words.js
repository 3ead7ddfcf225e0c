// Rank documents by a few plain words, which need not be their own. Needs data/search.js.
"use strict";

const SMALL_WORDS = `a about after again all also although am an and any anymore are as at be because been before being
  but by can cant codex could did didnt do does doesnt dont even ever every for from get gets getting got had has have how
  i if im in into is isnt it its just keep keeps like me more my no not now of on one only or our out over says seems
  should since so some still than that the their them then there these they this though to too up us use used using was we
  were what when where which while why will with without wont would you your`;
// What people write around any report, whatever it is about.
const CHATTER = `ago anybody anyone anything else fine happened happening hello hi months morning nothing please problem
  seen simply somebody someone something thank thanks today week weeks worked yesterday`;
const STOP_WORDS = new Set(`${SMALL_WORDS} ${CHATTER}`.split(/\s+/));
const SYNONYM_WEIGHT = 0.6;
const PAIR_WEIGHT = 0.5;
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.3;

function stem(word) {
  if (word.length < 4 || /\d/.test(word)) return word;
  const singular = word.replace(/ie[sd]$/, "y").replace(/([^su])s$/, "$1");
  const bare = singular.replace(/^(.{3,}?)(?:ing|ed|ly|ion)$/, "$1");
  return bare.replace(/^(.{2,}?)([^aeious])\2$/, "$1$2").replace(/^(.{3,})e$/, "$1");
}

// Each word as it was written, and its stem. Names in camelCase and snake_case fall apart, and versions are left out.
function tokens(text) {
  const plain = text.replace(/\bv?\d+\.\d+(\.\d+)?\b|['’]/g, "").replace(/([a-z])([A-Z][a-z])/g, "$1 $2");
  const words = plain.toLowerCase().match(/[a-z]+|\d+/g) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word)).map((word) => ({ word, stem: stem(word) }));
}

const SYNONYMS = new Map();
for (const group of SEARCH.synonyms.map((words) => words.map(stem))) {
  for (const word of group)
    SYNONYMS.set(word, [...(SYNONYMS.get(word) ?? []), ...group.filter((other) => other !== word)]);
}

// BM25 over weighted fields. A document is a list of [text, weight].
class WordIndex {
  constructor(documents) {
    this.postings = new Map();
    this.lengths = documents.map((fields, number) => {
      let length = 0;
      for (const [text, weight] of fields) {
        const stems = tokens(text).map((token) => token.stem);
        for (const term of new Set([...stems, ...stems.slice(1).map((next, index) => `${stems[index]} ${next}`)])) {
          if (!this.postings.has(term)) this.postings.set(term, new Map());
          this.postings.get(term).set(number, (this.postings.get(term).get(number) ?? 0) + weight);
        }
        length += weight * stems.length;
      }
      return length;
    });
    this.usualLength = this.lengths.reduce((sum, length) => sum + length, 0) / documents.length || 1;
  }

  rarity(term) {
    return Math.log(1 + (this.lengths.length + 0.5) / ((this.postings.get(term)?.size ?? 0) + 0.5));
  }

  // What a term is worth to each document that has it.
  *worth(term, rarity) {
    for (const [number, count] of this.postings.get(term) ?? []) {
      const room = 1 - LENGTH_PENALTY + (LENGTH_PENALTY * this.lengths[number]) / this.usualLength;
      yield [number, (rarity * count * (SATURATION + 1)) / (count + SATURATION * room)];
    }
  }

  // Best first, with the query's words that each document has, and what share of the query they are.
  rank(query) {
    const all = tokens(query);
    const asked = [...new Map(all.map((token) => [token.stem, token])).values()];
    const hits = new Map();
    for (const { word, stem } of asked) {
      const best = new Map(this.worth(stem, this.rarity(stem)));
      for (const synonym of SYNONYMS.get(stem) ?? []) {
        const rarity = SYNONYM_WEIGHT * Math.min(this.rarity(synonym), this.rarity(stem));
        for (const [number, worth] of this.worth(synonym, rarity))
          best.set(number, Math.max(worth, best.get(number) ?? 0));
      }
      for (const [number, worth] of best) {
        const hit = hits.get(number) ?? { number, score: 0, words: [] };
        hits.set(number, { number, score: hit.score + worth, words: [...hit.words, word] });
      }
    }
    for (const pair of new Set(all.slice(1).map((next, index) => `${all[index].stem} ${next.stem}`))) {
      for (const [number, worth] of this.worth(pair, PAIR_WEIGHT * this.rarity(pair))) hits.get(number).score += worth;
    }
    return [...hits.values()]
      .map((hit) => ({ ...hit, share: hit.words.length / asked.length }))
      .sort((one, other) => other.score - one.score);
  }
}
