//! Line charts, side by side. Both axes are logarithmic, so a polynomial is a straight line.

use plotters::prelude::*;
use std::path::Path;

pub struct Series {
    pub name: &'static str,
    pub points: Vec<(f64, f64)>,
}

const COLOURS: [RGBColor; 5] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167), RGBColor(60, 60, 60)];

pub fn draw(path: &Path, charts: &[(&str, Vec<Series>)]) -> anyhow::Result<()> {
    let page = SVGBackend::new(path, (460 * charts.len() as u32, 380)).into_drawing_area();
    page.fill(&WHITE)?;
    for ((title, lines), area) in charts.iter().zip(page.split_evenly((1, charts.len()))) {
        let extent = |coordinate: fn(&(f64, f64)) -> f64| {
            let values = lines.iter().flat_map(|line| &line.points).map(coordinate);
            values.clone().fold(f64::MAX, f64::min) / 1.1..values.fold(0.0, f64::max) * 1.1
        };
        let mut chart = ChartBuilder::on(&area)
            .caption(title, ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(45)
            .build_cartesian_2d(extent(|point| point.0).log_scale().base(2.0), extent(|point| point.1).log_scale())?;
        let plain = |value: &f64| (*value as f32).to_string();
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("Bound").label_style(("sans-serif", 14)).light_line_style(TRANSPARENT);
        mesh.x_label_formatter(&plain).y_label_formatter(&plain).draw()?;
        for (line, colour) in lines.iter().zip(COLOURS.into_iter().cycle()) {
            let style = colour.stroke_width(2);
            let drawn = chart.draw_series(LineSeries::new(line.points.iter().copied(), style).point_size(2))?;
            drawn.label(line.name).legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], style));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 14))
            .background_style(WHITE)
            .draw()?;
    }
    Ok(page.present()?)
}
