//! Reads documentation for an admission that a function can panic.
//!
//! A doubtful phrase does not count, since a wrong "documented" hides a bug from the gate.

/// The panics that a piece of documentation admits to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Admits {
    Nothing,
    PanicsButNotOverflow,
    PanicsAndOverflow,
}

impl Admits {
    pub fn read(documentation: &str) -> Admits {
        let sections = sections(documentation);
        if !sections.iter().any(Section::admits_panic) {
            Admits::Nothing
        } else if sections.iter().any(Section::admits_overflow) {
            Admits::PanicsAndOverflow
        } else {
            Admits::PanicsButNotOverflow
        }
    }

    pub fn covers(self, overflow: bool) -> bool {
        self == Admits::PanicsAndOverflow || (self == Admits::PanicsButNotOverflow && !overflow)
    }
}

/// Lower-case words. A comma is a word, and so is each code span, as [`CODE`].
type Sentence = Vec<String>;

const CODE: &str = "`";

#[derive(Default)]
struct Section {
    heading: Sentence,
    sentences: Vec<Sentence>,
}

impl Section {
    fn admits_panic(&self) -> bool {
        self.lists_panics() || self.sentences.iter().any(|sentence| says_it_panics(sentence))
    }

    /// Whether this is a `# Panics` section whose text is more than "Never."
    fn lists_panics(&self) -> bool {
        let denies = |sentence: &Sentence| is_bare_denial(sentence) || denies_panic(sentence);
        says_it_panics(&self.heading) && (self.sentences.is_empty() || !self.sentences.iter().all(denies))
    }

    fn admits_overflow(&self) -> bool {
        let about_panics = self.lists_panics();
        let in_heading = self.heading.iter().any(|word| is_overflow(word)) && self.admits_panic();
        // Outside a section on panics, overflow counts only beside a sentence that speaks of one.
        let is_beside_panic = |at: usize| self.sentences[at..].iter().take(2).any(|sentence| says_it_panics(sentence));
        let counts = |at: usize| about_panics || is_beside_panic(at);
        in_heading || (0..self.sentences.len()).any(|at| counts(at) && says_it_overflows(&self.sentences[at]))
    }
}

fn says_it_panics(sentence: &[String]) -> bool {
    (0..sentence.len())
        .any(|at| is_panic(&sentence[at]) && is_about_this_call(sentence, at) && is_affirmed(sentence, at))
}

fn denies_panic(sentence: &[String]) -> bool {
    sentence.iter().any(|word| is_panic(word)) && !says_it_panics(sentence)
}

fn is_bare_denial(words: &[String]) -> bool {
    words.first().is_some_and(|word| is_one_of(word, "never none no nothing n not infallible"))
        && !words.iter().any(|word| is_one_of(word, "unless except if when but"))
}

/// "Saturates on overflow" mentions overflow, but promises the opposite of a panic.
fn says_it_overflows(sentence: &[String]) -> bool {
    const HANDLED: &str = "wrap wraps wrapping wrapped saturate saturates saturating saturated clamps clamped returns \
                           returning gives yields error errors ignored ignores checked handled handles safe impossible";
    let is_handled = |clause: &[String]| {
        // In "if the sum overflows, as checked in debug builds", the rest of the clause only says when.
        let main = clause.split(|word| is_one_of(word, "if when")).next().unwrap_or(clause);
        let then = clause.windows(2).any(|pair| pair[0] == "," && is_one_of(&pair[1], HANDLED));
        then || main.iter().any(|word| is_one_of(word, HANDLED))
    };
    let clauses: Vec<&[String]> = sentence.split(|word| is_one_of(word, "but whereas")).collect();
    clauses.into_iter().any(|clause| {
        let mentioned = (0..clause.len()).any(|at| is_overflow(&clause[at]) && is_affirmed(clause, at));
        let handled = denies_panic(clause) || is_handled(clause);
        mentioned && (says_it_panics(clause) || !handled)
    })
}

/// Rules out "if the closure panics", "the panic handler", "unlike `get`, which panics" and the like.
fn is_about_this_call(sentence: &[String], at: usize) -> bool {
    const OTHER_NOUNS: &str = "free freedom less safe safety proof handler handlers hook hooks payload message \
                               messages version versions variant variants alternative counterpart equivalent";
    let before: Vec<&str> = sentence[..at].iter().map(String::as_str).collect();
    let has = |words: &str| before.iter().any(|word| is_one_of(word, words));
    let is_outcome = matches!(before[..], [.., "into" | "with", "a"]);
    let names_something_else =
        sentence.get(at + 1).is_some_and(|next| is_one_of(next, OTHER_NOUNS) && !(is_outcome && next == "message"));
    let about_another = match before[..] {
        [.., "if" | "when" | "whenever", CODE | "it"] => true,
        [.., "if" | "when" | "whenever", "the" | "a" | "any" | "another", _] => true,
        [.., "which" | "that"] | [.., "which" | "that", "will" | "may" | "can"] => has("unlike"),
        [.., "would"] | [.., "would", "otherwise"] => has("where when if that which otherwise unlike"),
        [.., "used", "to"] | [.., "catch" | "catches" | "catching" | "previously" | "formerly"] => true,
        [.., "catch" | "catches" | "catching", _] => true,
        _ => false,
    };
    !names_something_else && !about_another
}

/// Whether the word at `at` is free of negation, or is negated with an exception: "never panics unless".
fn is_affirmed(sentence: &[String], at: usize) -> bool {
    const NEGATIONS: &str = "never not no non nor neither without cannot instead than free avoid avoids avoiding \
                             prevent prevents preventing impossible against";
    const LINKS: &str = "a an any the of to from for ever even itself be able will can could should would longer \
                         cause causes causing trigger triggers triggering raise result results resulting in lead leads \
                         risk chance possibility danger possibly actually directly expected supposed going it this \
                         integer arithmetic runtime";
    let after = &sentence[at + 1..];
    let mut before = sentence[..at].iter().rev().map(String::as_str).peekable();
    let negated = if before.next_if(|word| is_one_of(word, "or nor")).is_some() {
        // The negation of "does not allocate, block or panic" is a few words back.
        before.take(5).any(|word| is_one_of(word, "never not neither without cannot no"))
    } else {
        let mut words = before.skip_while(|word| is_one_of(word, LINKS));
        // In "if it is not, this panics" and "if not it panics", the negation belongs to the condition.
        match (words.next(), words.next()) {
            (Some("not"), Some("if")) => false,
            (word, _) => word.is_some_and(|word| is_one_of(word, NEGATIONS)),
        }
    };
    // "Never causes an out-of-bounds panic" and "to avoid a divide-by-zero panic" put any words between.
    let phrase = sentence[..at].rsplit(|word| is_one_of(word, ", but and so then or if when unless otherwise")).next();
    let is_noun =
        is_overflow(&sentence[at]) || phrase.is_some_and(|words| words.iter().any(|w| is_one_of(w, "a an any")));
    let opens_condition =
        phrase.is_some_and(|words| words.len() < at && is_one_of(&sentence[at - words.len() - 1], "if when"));
    let is_averted = |word: &String| is_one_of(word, "never avoid avoids avoiding prevent prevents preventing");
    let negated = negated || is_noun && !opens_condition && phrase.is_some_and(|words| words.iter().any(is_averted));
    let mut later = after.iter().skip_while(|word| is_one_of(word, "are is can will should"));
    let denied_after = later.next().is_some_and(|word| is_one_of(word, "never none not cannot impossible"));
    let excepted = after.iter().any(|word| is_one_of(word, "unless except"));
    !(negated || denied_after) || excepted
}

fn is_panic(word: &str) -> bool {
    is_one_of(word, "panic panics panicking panicing")
}

fn is_overflow(word: &str) -> bool {
    word.starts_with("overflow") || word.starts_with("underflow")
}

fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|candidate| candidate == word)
}

/// Splits Markdown at its headings, and leaves out code blocks.
fn sections(documentation: &str) -> Vec<Section> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let margin = documentation.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let mut sections = vec![Section::default()];
    let mut paragraph = String::new();
    let mut fence: Option<&str> = None;
    let mut in_list = false;
    for line in documentation.lines().chain([""]) {
        let text = line.trim();
        if let Some(opening) = fence {
            fence = Some(opening).filter(|opening| !text.starts_with(opening));
            continue;
        }
        let is_item = ["- ", "* ", "+ "].iter().any(|bullet| text.starts_with(bullet));
        let is_indented = indent(line) >= margin + 4;
        if is_indented && paragraph.is_empty() && !in_list {
            continue;
        }
        in_list = is_item || (in_list && (text.is_empty() || indent(line) > margin));
        fence = opening_fence(text);
        let heading = heading(text);
        if text.is_empty() || is_item || fence.is_some() || heading.is_some() {
            let section = sections.last_mut().expect("there is a first section");
            section.sentences.extend(sentences(&std::mem::take(&mut paragraph)));
        }
        if let Some(heading) = heading {
            sections.push(Section { heading: sentences(heading).concat(), sentences: Vec::new() });
        } else if fence.is_none() && !text.is_empty() {
            paragraph.push_str(text);
            paragraph.push(' ');
        }
    }
    sections
}

fn opening_fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    Some(&line[..line.len() - rest.len()]).filter(|fence| fence.len() >= 3 && !rest.contains(mark))
}

/// A `#` heading, or a line such as `**Panics:**` that stands for one.
fn heading(line: &str) -> Option<&str> {
    let bare = line.trim_matches(['#', '*', '_', ':', ' ']);
    (line.starts_with('#') && !line.starts_with("#[") || bare.eq_ignore_ascii_case("panics")).then_some(bare)
}

fn sentences(paragraph: &str) -> Vec<Sentence> {
    let mut prose = String::new();
    for (index, part) in paragraph.to_lowercase().split('`').enumerate() {
        match part {
            _ if index % 2 == 0 => prose.push_str(part),
            "panic" | "panic!" | "panic!()" => prose.push_str("panic"),
            _ => prose.push_str(" ` "),
        }
    }
    let prose = prose.replace('’', "'").replace("n't", " not").replace("panic!", "panic").replace(',', " , ");
    let prose = prose.replace("e.g.", "").replace("i.e.", "").replace("](", "] ");
    let is_address = |chunk: &&str| chunk.contains("://") || chunk.contains("::") || chunk.contains(".html");
    let prose = prose.split_whitespace().map(|chunk| if is_address(&chunk) { CODE } else { chunk });
    let words = |sentence: &str| -> Sentence {
        let words = sentence.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ',' | '`'));
        words.map(|word| word.trim_matches('_')).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let prose = prose.collect::<Vec<_>>().join(" ");
    prose.split(['.', ';', '!', '?']).map(words).filter(|sentence| !sentence.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::Admits;

    fn check(expected: Admits, texts: &[&str]) {
        let wrong: Vec<_> = texts.iter().filter(|text| Admits::read(text) != expected).collect();
        assert!(wrong.is_empty(), "not read as {expected:?}: {wrong:#?}");
    }

    #[test]
    fn admissions_count() {
        check(
            Admits::PanicsButNotOverflow,
            &[
                "**Panics** if `bit` is 8 or more.",
                "_Panics_ on empty input.",
                " The mean.\n\n # Panics\n\n If `xs` is empty.",
                "## Panics\n- when `n` is zero\n- when `n` is odd",
                "# Panics\nIf `n` is zero. Does not panic on empty input.",
                "**Panics:**\n\nWhen the list is empty.",
                "This will `panic!` on bad input.",
                "If `n` is not positive this function panics.",
                "It must be sorted; if not it panics.",
                "Never panics unless `n` is zero.",
                "Doesn't allocate, but may panic.",
                "Panics if `f` panics.",
                "Decodes it, turning any error into a panic message.",
                "Passing zero will cause a panic.",
                "```\nlet x = 1;\n```\nPanics when\nempty.",
                "- first\n\n    It panics on zero.",
            ],
        );
    }

    #[test]
    fn denials_and_code_do_not_count() {
        check(
            Admits::Nothing,
            &[
                "",
                "The last item. Never panics.",
                "This function does not panic.",
                "It doesn't ever panic, and won’t\npanic on zero.",
                "This can't cause a panic.",
                "Guaranteed not to panic.",
                "Guaranteed to **never** panic.",
                "Divides without panicking.",
                "A panic-free parser.",
                "Free of panics.",
                "Returns `None` instead of panicking.",
                "Returns zero rather than panic.",
                "The non-panicking form of `get`.",
                "Does not allocate, block or panic.",
                "Neither allocates nor panics.",
                "No longer panics on zero.",
                "This used to panic.",
                "Avoids a panic on overflow.",
                "Panics are impossible.",
                "Panics: never.",
                "# Panics\n\nNever.",
                "# Panics\nNone.\n# Errors\nIf it is empty.",
                "# Panics\n\nThis function does not panic.",
                "# No panics\nIt is total.",
                "# Panic safety\nThe list stays valid.",
                "If the closure panics, the lock is released.",
                "Unlike `get`, which panics, this returns zero.",
                "Returns `None` where indexing would panic.",
                "See `panic_count`, [this](https://example.com/panic) and std::panic.",
                "```should_panic\n// panics\npanic!();\n```",
                "````\n```\n# Panics\n```\n````",
                "~~~\n# panics\n~~~",
                " Example:\n\n     f(0); // panics",
                "Never causes an out-of-bounds panic.",
                "Written to avoid a divide-by-zero panic.",
                "This should never be able to trigger an index panic.",
                "May overflow.",
                "Counts Hispanic names.",
            ],
        );
    }

    #[test]
    fn overflow_counts_where_it_is_admitted() {
        check(
            Admits::PanicsAndOverflow,
            &[
                "Panics on overflow.",
                "# Panics\nIf `n` is zero, or the sum overflows.",
                "Panics if `n` is zero. Also panics if the sum overflows.",
                "The product may overflow. In that case this panics.",
                "# Overflow\nPanics in debug builds, and wraps otherwise.",
                "Panics on underflow in debug builds, and wraps in release builds.",
            ],
        );
        check(
            Admits::PanicsButNotOverflow,
            &[
                "Panics if `n` is zero. Never overflows.",
                "Panics if `n` is zero. Overflow is impossible.",
                "Panics if `n` is zero. Does not panic on overflow.",
                "Panics if `n` is zero, but saturates on overflow.",
                "# Panics\nIf `b` is zero.\n\n# Errors\nOn overflow.",
                "# Panics\nIf `b` is zero. Returns `None` on overflow.",
                "# Panics\nIf `b` is zero. If the sum overflows, returns zero.",
                "Panics if `b` is zero. Gives `None` on overflow.",
                "Panics if `b` is zero. The sum is widened to avoid u8 overflow.",
                "Returns `None` on overflow.\n# Panics\nIf `n` is zero.",
                "Panics if `n` is zero. Uses `overflowing_add`.\n```\n// overflow\n```",
            ],
        );
    }
}
