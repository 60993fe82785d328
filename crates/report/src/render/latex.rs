//! A table as LaTeX, ready to `\input`.

use super::table::{ColumnStyle, FormattedCell, ReportTable};

/// Headings longer than this are set on several lines.
const HEADING_WIDTH: usize = 12;
/// A table with more columns than this spans both columns of a two-column paper.
const NARROW: usize = 5;

pub fn write(table: &ReportTable, stamp: Option<&str>) -> String {
    let (rows, footnotes) = table.show();
    let alignments: String = table.columns.iter().map(|column| alignment(column.style)).collect();
    let headings = line(table.columns.iter().map(|column| heading(&column.title, column.style)));
    let body: String = rows.iter().map(|row| body_lines(row)).collect();

    let stamp = stamp.map(|stamp| format!(" \\textbf{{{}.}}", escape(stamp)));
    let full_stop = if table.title.ends_with('?') { "" } else { "." };
    let caption = escape(&table.title) + full_stop + &stamp.unwrap_or_default();
    let footnotes =
        footnotes.iter().map(|(letter, text)| format!(" \\textsuperscript{{{letter}}}{}", escape(text)));
    let note = escape(&table.full_note()) + &footnotes.collect::<String>();

    let name = &table.name;
    let float = if table.columns.len() > NARROW { "table*" } else { "table" };
    format!(
        r"% Needs \usepackage{{booktabs,graphicx}}.
\begin{{{float}}}
  \centering\small
  \caption{{{caption}}}
  \label{{tab:{name}}}
  \smallskip
  \resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
    \begin{{tabular}}{{{alignments}}}
      \toprule
{headings}      \midrule
{body}      \bottomrule
    \end{{tabular}}}}
  \par\smallskip{{\footnotesize\raggedright {note}\par}}
\end{{{float}}}
"
    )
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("      {} \\\\\n", cells.collect::<Vec<_>>().join(" & "))
}

/// Intervals go on a line beneath their figures, which keeps the table narrow.
fn body_lines(row: &[FormattedCell]) -> String {
    let figure = |cell: &FormattedCell| {
        escape(&cell.text)
            + &cell.footnote.map(|letter| format!("\\textsuperscript{{{letter}}}")).unwrap_or_default()
    };
    let interval = |cell: &FormattedCell| {
        cell.interval.as_ref().map(|ends| format!("{{\\scriptsize {}}}", escape(ends)))
    };
    let mut lines = line(row.iter().map(figure));
    if row.iter().any(|cell| cell.interval.is_some()) {
        lines += &line(row.iter().map(|cell| interval(cell).unwrap_or_default()));
    }
    lines
}

fn alignment(style: ColumnStyle) -> &'static str {
    match style {
        ColumnStyle::Group | ColumnStyle::Name => "l",
        ColumnStyle::Prose => "p{5cm}",
        ColumnStyle::Number => "r",
    }
}

fn heading(title: &str, style: ColumnStyle) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in title.split(' ') {
        match lines.last_mut() {
            Some(line)
                if style != ColumnStyle::Number
                    || line.chars().count() + word.chars().count() < HEADING_WIDTH =>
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
            // TeX would join these to the letter before, as a dash or an inverted mark.
            '-' if escaped.ends_with('-') => escaped += "{}-",
            '`' => escaped += "\\textasciigrave{}",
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
        assert_eq!(escape("a---b ?`"), r"a-{}-{}-b ?\textasciigrave{}");
        assert_eq!(
            escape("^^5c ~ κ < −1"),
            r"\textasciicircum{}\textasciicircum{}5c \textasciitilde{} $\kappa$ $<$ $-$1"
        );
    }
}
