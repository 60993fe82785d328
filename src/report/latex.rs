//! A table as LaTeX, ready to `\input`.

use super::table::{Role, Shown, Table};

/// Headings longer than this are set on several lines.
const HEADING_WIDTH: usize = 12;

pub fn write(table: &Table, stamp: Option<&str>) -> String {
    let (rows, footnotes) = table.show();
    let alignments: String = table.columns.iter().map(|column| alignment(column.role)).collect();
    let headings: Vec<String> =
        table.columns.iter().map(|column| heading(&column.title, column.role)).collect();
    let line = |cells: Vec<String>| format!("      {} \\\\\n", cells.join(" & "));
    let body: String = rows.iter().map(|row| line(row.iter().map(cell).collect())).collect();
    let mut caption = vec![format!("{}.", escape(&table.title))];
    caption.extend(stamp.map(|stamp| format!("\\textbf{{{}.}}", escape(stamp))));
    caption.push(escape(&table.full_note()));
    caption.extend(
        footnotes.iter().map(|(letter, text)| format!("\\textsuperscript{{{letter}}}{}", escape(text))),
    );
    format!(
        "% Needs \\usepackage{{booktabs,adjustbox}}.\n\\begin{{table}}\n  \\centering\\small\n  \\caption{{{caption}}}\n  \
         \\label{{tab:{name}}}\n  \\begin{{adjustbox}}{{max width=\\linewidth}}\n    \\begin{{tabular}}{{{alignments}}}\n      \
         \\toprule\n{headings}      \\midrule\n{body}      \\bottomrule\n    \\end{{tabular}}\n  \\end{{adjustbox}}\n\\end{{table}}\n",
        caption = caption.join(" ").trim_end(),
        name = table.name,
        headings = line(headings),
    )
}

fn alignment(role: Role) -> &'static str {
    match role {
        Role::Group | Role::Name => "l",
        Role::Prose => "p{5cm}",
        Role::Number => "r",
    }
}

fn heading(title: &str, role: Role) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in title.split(' ') {
        match lines.last_mut() {
            Some(line)
                if role != Role::Number || line.chars().count() + word.chars().count() < HEADING_WIDTH =>
            {
                *line += &format!(" {word}");
            }
            _ => lines.push(word.to_owned()),
        }
    }
    match &lines.iter().map(|line| escape(line)).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        several => format!("\\shortstack[r]{{{}}}", several.join("\\\\")),
    }
}

fn cell(shown: &Shown) -> String {
    let footnote = shown.footnote.map(|letter| format!("\\textsuperscript{{{letter}}}"));
    let interval = shown.interval.as_ref().map(|interval| format!(" {{\\scriptsize {}}}", escape(interval)));
    escape(&shown.text) + &footnote.unwrap_or_default() + &interval.unwrap_or_default()
}

/// Also writes the symbols of our own headings as mathematics, which pdfLaTeX needs.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', letter]),
            // After a row's `\\` or a rule, these would be read as its options.
            '[' | ']' | '*' => escaped.extend(['{', letter, '}']),
            '(' if escaped.is_empty() => escaped += "{(}",
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' | '>' | '|' => escaped.extend(['$', letter, '$']),
            '−' => escaped += "$-$",
            'α' => escaped += "$\\alpha$",
            'ε' => escaped += "$\\varepsilon$",
            'κ' => escaped += "$\\kappa$",
            'χ' => escaped += "$\\chi$",
            '²' => escaped += "\\textsuperscript{2}",
            _ if letter.is_control() => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn commands_and_specials_stay_text() {
        assert_eq!(
            escape("\\input{x} 5% & $_#\n\n[é]"),
            r"\textbackslash{}input\{x\} 5\% \& \$\_\#  {[}é{]}"
        );
        assert_eq!(
            escape("^^5c ~ κ < −1"),
            r"\textasciicircum{}\textasciicircum{}5c \textasciitilde{} $\kappa$ $<$ $-$1"
        );
    }
}
