use super::axis::Axis;
use super::canvas::TEXT;
use super::*;

fn bars(name: &str) -> Bars {
    let label = RowLabel { name: name.to_owned(), note: "n = 3".into(), ..RowLabel::default() };
    Bars {
        axis: "Items".into(),
        shares: false,
        series: vec![name.to_owned()],
        bars: vec![Bar { label, counts: vec![3] }],
    }
}

#[test]
fn accents_other_scripts_and_emoji_survive_and_markup_stays_text() {
    let name = "Zoë Ωж 猫 🙂 <b>&\u{7}";
    let svg = svg(&bars(name), name, Some("Example"), Medium::Paper).unwrap();
    assert_eq!(svg.matches("Zoë Ωж 猫 🙂 &lt;b&gt;&amp; ").count(), 3, "{svg}");
    assert!(svg.contains("Example"));
    let (png, pdf) = png_and_pdf(&svg).unwrap();
    assert!(png.starts_with(b"\x89PNG"));
    assert!(pdf.starts_with(b"%PDF"));
}

#[test]
fn a_chart_converts_to_the_same_bytes_every_time_and_its_letters_are_drawn() {
    let convert = |name| png_and_pdf(&svg(&bars(name), "", None, Medium::Paper).unwrap()).unwrap();
    let first = convert("Zoe");
    let again = convert("Zoe");
    let accented = convert("Zoë");
    assert!(first == again);
    assert!(first.0 != accented.0);
    assert!(first.1 != accented.1);
}

#[test]
fn ticks_are_round_numbers_that_cover_the_range() {
    let ticks = |range, finest, percent| {
        let ticks = Axis::new(range, finest, (0, 400)).ticks(percent);
        ticks.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(ticks((0.0, 1.0), 0.1, true), "0% 20% 40% 60% 80% 100%");
    assert_eq!(ticks((-0.13, 1.0), 0.1, false), "−0.2 0.0 0.2 0.4 0.6 0.8 1.0");
    assert_eq!(ticks((0.0, 2.0), 1.0, false), "0 1 2");
    assert_eq!(ticks((0.0, 47.0), 1.0, false), "0 10 20 30 40 50");
}

#[test]
fn a_long_name_keeps_both_of_its_ends() {
    Canvas::new(Medium::Paper);
    let fitted = TEXT.fit(&format!("model-{}-v2", "x".repeat(500)), 150);
    assert!(fitted.starts_with("model-"), "{fitted}");
    assert!(fitted.ends_with("-v2"), "{fitted}");
    assert!(TEXT.width(&fitted) <= 150, "{fitted}");
}
