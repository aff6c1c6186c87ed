//! A curve of any length in a few hundred points.

const MOST_BUCKETS: usize = 256;

/// A place on the [timeline](super::timeline), and a value.
pub type Point = (i64, f64);

/// Each bucket spans the same time, and keeps its extremes. When there are too many, their span doubles.
#[derive(Default)]
pub struct Curve {
    /// A bucket spans two to this power.
    shift: u32,
    buckets: Vec<Bucket>,
}

#[derive(Clone, Copy)]
struct Bucket {
    lowest: Point,
    highest: Point,
    last: Point,
}

impl Curve {
    /// Places never fall.
    pub fn push(&mut self, place: i64, value: f64) {
        let point = (place, value);
        self.add(Bucket { lowest: point, highest: point, last: point });
        while self.buckets.len() > MOST_BUCKETS {
            self.shift += 1;
            for bucket in std::mem::take(&mut self.buckets) {
                self.add(bucket);
            }
        }
    }

    fn add(&mut self, new: Bucket) {
        match self.buckets.last_mut() {
            Some(old) if old.last.0 >> self.shift == new.last.0 >> self.shift => {
                if new.lowest.1 < old.lowest.1 {
                    old.lowest = new.lowest;
                }
                if new.highest.1 > old.highest.1 {
                    old.highest = new.highest;
                }
                old.last = new.last;
            }
            _ => self.buckets.push(new),
        }
    }

    pub fn points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for bucket in &self.buckets {
            let mut kept = [bucket.lowest, bucket.highest, bucket.last];
            kept.sort_by_key(|point| point.0);
            points.extend(kept);
        }
        points.dedup();
        points
    }

    pub fn extremes(&self) -> Vec<Point> {
        let mut points = Vec::from_iter(self.buckets.iter().flat_map(|bucket| [bucket.lowest, bucket.highest]));
        points.dedup();
        points
    }
}

#[test]
fn thinning_keeps_the_extremes_and_the_end() {
    let mut curve = Curve::default();
    let marked = [(12_345, 900.0), (12_346, -900.0), (99_999, 3.5)];
    for place in 0..100_000 {
        curve.push(place, marked.iter().find(|point| point.0 == place).map_or((place % 7) as f64, |point| point.1));
    }
    let points = curve.points();
    assert!(points.len() <= 3 * MOST_BUCKETS && points.is_sorted_by_key(|point| point.0));
    assert!(marked.iter().all(|point| points.contains(point)));
}
