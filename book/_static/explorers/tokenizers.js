// The three algorithms behind the explorer's tokenizers. They are exact for the spellings of
// numbers, and for no other text: each vocabulary holds only the pieces that those can reach.
// Each takes a tokenizer's data, and returns a function from text to [{ id, piece }].
const tokenizers = (() => {
  /** Start from bytes, and keep joining the neighbours that training joined first. */
  function BPE({ bytes, single_digits, vocabulary, merges }) {
    const ranks = new Map(merges.map((pair, rank) => [pair, rank]));
    const stretches = single_digits ? /\p{N}|\P{N}+/gu : /.+/gsu;
    const words = / ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+/gu;
    const decoder = new TextDecoder("utf-8", { fatal: true });

    function merged(word) {
      const pieces = Array.from(new TextEncoder().encode(word), (byte) => bytes[byte]);
      for (;;) {
        const order = pieces.map((left, i) => ranks.get(`${left} ${pieces[i + 1]}`) ?? Infinity);
        const first = Math.min(...order);
        if (first === Infinity) return pieces;
        const at = order.indexOf(first);
        pieces.splice(at, 2, pieces[at] + pieces[at + 1]);
      }
    }

    function token(letters) {
      const raw = Uint8Array.from(letters, (letter) => bytes.indexOf(letter));
      try {
        return { id: vocabulary[letters], piece: decoder.decode(raw) };
      } catch {
        const hex = Array.from(raw, (byte) => byte.toString(16).toUpperCase().padStart(2, "0"));
        return { id: vocabulary[letters], piece: hex.join(" "), partial: true };
      }
    }

    return (text) =>
      text
        .match(stretches)
        .flatMap((stretch) => stretch.match(words))
        .flatMap(merged)
        .map(token);
  }

  /** Take the longest known piece each time. One gap makes the whole word unknown. */
  function WordPiece({ vocabulary, unknown, longest_word }) {
    function cut(word) {
      const characters = [...word];
      const lost = [{ id: unknown, piece: "unknown", unknown: true }];
      if (characters.length > longest_word) return lost;
      const tokens = [];
      for (let start = 0, end; start < characters.length; start = end) {
        const piece = () => (start ? "##" : "") + characters.slice(start, end).join("");
        for (end = characters.length; end > start && !(piece() in vocabulary); ) end--;
        if (end === start) return lost;
        tokens.push({ id: vocabulary[piece()], piece: piece() });
      }
      return tokens;
    }

    return (text) => text.match(/[\p{P}\p{sc=Han}]|[^\s\p{P}\p{sc=Han}]+/gu).flatMap(cut);
  }

  /** Find the likeliest of all cuts. Unknown characters in a row become one token. */
  function Unigram({ vocabulary, unknown, unknown_score }) {
    function cut(word) {
      const characters = ["▁", ...word];
      const best = [{ score: 0, tokens: [] }];
      for (let start = 0; start < characters.length; start++) {
        for (let end = start + 1; end <= characters.length; end++) {
          const piece = characters.slice(start, end).join("");
          if (!(piece in vocabulary) && end > start + 1) continue;
          const [id, gain] = vocabulary[piece] ?? [unknown, unknown_score];
          const score = best[start].score + gain;
          if (!best[end] || score > best[end].score) {
            const token =
              id === unknown
                ? { id, piece: "unknown", unknown: true }
                : { id, piece: piece.replace("▁", " ") };
            best[end] = { score, tokens: [...best[start].tokens, token] };
          }
        }
      }
      return best.at(-1).tokens.filter((token, i, all) => !(token.unknown && all[i - 1]?.unknown));
    }

    return (text) => text.match(/\S+/gu).flatMap(cut);
  }

  return { BPE, WordPiece, Unigram };
})();
