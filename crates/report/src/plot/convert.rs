//! PNG and PDF from a chart's SVG.

use std::sync::{Arc, LazyLock};

use krilla::Document;
use krilla::geom::Size;
use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontResolver, Options, Tree};
use tacit_base::error::{Error, Result};

/// Over 300 dots an inch at a paper's text width.
const PNG_SCALE: f32 = 3.0;
/// A large drawing gets fewer dots an inch, rather than all the memory there is.
const MAX_PIXELS: f32 = 40e6;
const POINTS_PER_PIXEL: f32 = 0.75;

static BUILT_IN_FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts.load_font_data(dejavu::sans::bold().to_vec());
    Arc::new(fonts)
});

/// Read only for a letter that the built-in font lacks, so that other charts are the same on every machine.
static ALL_FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::clone(&BUILT_IN_FONTS);
    fonts.load_system_fonts();
    Arc::new(fonts)
});

pub fn png(svg: &str) -> Result<Vec<u8>> {
    to_png(&parse(svg)?).ok_or_else(|| Error::internal("a figure could not be converted to PNG"))
}

pub fn pdf(svg: &str) -> Result<Vec<u8>> {
    to_pdf(&parse(svg)?).ok_or_else(|| Error::internal("a figure could not be converted to PDF"))
}

/// Quicker than each by itself.
pub fn png_and_pdf(svg: &str) -> Result<(Vec<u8>, Vec<u8>)> {
    let tree = parse(svg)?;
    let made = to_png(&tree).zip(to_pdf(&tree));
    made.ok_or_else(|| Error::internal("a figure could not be converted to PNG and PDF"))
}

fn parse(svg: &str) -> Result<Tree> {
    let usual_fallback = FontResolver::default_fallback_selector();
    let font_resolver = FontResolver {
        select_fallback: Box::new(move |letter, tried, fonts| {
            *fonts = Arc::clone(&ALL_FONTS);
            usual_fallback(letter, tried, fonts)
        }),
        ..FontResolver::default()
    };
    let options = Options { fontdb: Arc::clone(&BUILT_IN_FONTS), font_resolver, ..Options::default() };
    Tree::from_str(svg, &options).map_err(Error::internal)
}

fn to_png(tree: &Tree) -> Option<Vec<u8>> {
    let scale = PNG_SCALE.min((MAX_PIXELS / (tree.size().width() * tree.size().height())).sqrt());
    let size = tree.size().to_int_size().scale_by(scale)?;
    let mut pixels = Pixmap::new(size.width(), size.height())?;
    resvg::render(tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().ok()
}

fn to_pdf(tree: &Tree) -> Option<Vec<u8>> {
    let size =
        Size::from_wh(tree.size().width() * POINTS_PER_PIXEL, tree.size().height() * POINTS_PER_PIXEL)?;
    let mut document = Document::new();
    let mut page = document.start_page_with(PageSettings::new(size));
    let mut surface = page.surface();
    surface.draw_svg(tree, size, SvgSettings::default())?;
    surface.finish();
    page.finish();
    document.finish().ok()
}
