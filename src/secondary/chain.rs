//! Solves all the links of a chain at once. They form a tridiagonal system, so the cost is linear and a
//! long rope is as stiff as a short one. Masses are in units of one inner node's.

use crate::geometry::Vec3;

/// Links are solved again while one is stretched by more than this.
const TOLERANCE: f64 = 1e-3;
const MAX_ROUNDS: usize = 6;
/// Keeps the system solvable when a chain is straight between two fixed ends.
const LEAST_COMPLIANCE: f64 = 1e-9;
/// A pull per link length above this makes a chain's zigzag grow from substep to substep.
const STABLE_PULL: f64 = 0.12;

#[derive(Clone, Copy, Default)]
struct Link {
    direction: Vec3,
    stretch: f64,
    /// The pull of this round, and of all rounds so far, as the distance that it moves a node.
    pull: f64,
    total: f64,
    /// The entry above the diagonal, after the forward elimination.
    upper: f64,
    is_taut: bool,
}

pub(super) struct Chain {
    pub link_length: f64,
    /// Stretch per pull.
    pub compliance: f64,
    /// The inverse masses of the first and the last node: 0 where held.
    pub end_weights: [f64; 2],
    links: Vec<Link>,
}

impl Chain {
    pub fn new(links: usize) -> Self {
        Chain { link_length: 0.0, compliance: 0.0, end_weights: [0.0; 2], links: vec![Link::default(); links] }
    }

    fn weight(&self, node: usize) -> f64 {
        match node {
            0 => self.end_weights[0],
            _ if node == self.links.len() => self.end_weights[1],
            _ => 1.0,
        }
    }

    /// `before` is where the points were at the start of the substep.
    pub fn solve(&mut self, points: &mut [Vec3], before: &[Vec3]) {
        self.links.iter_mut().for_each(|link| link.total = 0.0);
        self.project(points);
        if self.links.iter().any(|link| link.total > STABLE_PULL * self.link_length) {
            self.smooth(points, before);
            self.project(points);
        }
    }

    fn project(&mut self, points: &mut [Vec3]) {
        for round in 0..MAX_ROUNDS {
            if self.measure(points, round == 0) < TOLERANCE * self.link_length && round > 0 {
                return;
            }
            // A rope does not push: links that would are let go, and the others solved without them.
            for _ in 0..3 {
                if self.find_pulls() {
                    break;
                }
            }
            self.apply(points);
        }
    }

    /// Returns the largest stretch.
    fn measure(&mut self, points: &mut [Vec3], spreads: bool) -> f64 {
        let mut largest = 0.0_f64;
        for index in 0..self.links.len() {
            let span = points[index + 1] - points[index];
            let (length, weights) = (span.norm(), [self.weight(index), self.weight(index + 1)]);
            let link = &mut self.links[index];
            link.direction = if length > 0.0 { span / length } else { Vec3::x() };
            link.stretch = length - self.link_length - self.compliance * link.total;
            link.is_taut = link.stretch > -TOLERANCE * self.link_length;
            largest = largest.max(link.stretch);
            // A slack link nudges only its own ends apart, so a pile spreads out but cannot snap sideways.
            if spreads && !link.is_taut {
                let nudge = link.direction * (0.1 * (self.link_length - length).max(0.0));
                points[index] -= nudge * weights[0].min(1.0);
                points[index + 1] += nudge * weights[1].min(1.0);
            }
        }
        largest
    }

    /// Solves for the pulls by Thomas's algorithm. Returns whether every link pulls.
    fn find_pulls(&mut self) -> bool {
        self.eliminate_forward();
        self.substitute_back()
    }

    /// A link's row couples it to its neighbours by the cosines between them. A slack link's row is empty.
    fn eliminate_forward(&mut self) {
        let mut lower = 0.0;
        let mut previous = Link::default();
        for index in 0..self.links.len() {
            let link = self.links[index];
            let diagonal = self.weight(index) + self.weight(index + 1) + self.compliance + LEAST_COMPLIANCE;
            let next = self.links.get(index + 1).filter(|next| next.is_taut && link.is_taut);
            let upper = next.map_or(0.0, |next| -link.direction.dot(&next.direction));
            let inverse_pivot = if link.is_taut { 1.0 / (diagonal - lower * previous.upper) } else { 0.0 };
            previous.upper = upper * inverse_pivot;
            previous.pull = (link.stretch - lower * previous.pull) * inverse_pivot;
            self.links[index].upper = previous.upper;
            self.links[index].pull = previous.pull;
            // The matrix is symmetric.
            lower = upper;
        }
    }

    /// A link that would have to push goes slack. Returns whether none did.
    fn substitute_back(&mut self) -> bool {
        let mut pull = 0.0;
        let mut all_pull = true;
        for link in self.links.iter_mut().rev() {
            pull = link.pull - link.upper * pull;
            link.pull = pull.max(-link.total);
            if link.pull != pull {
                link.is_taut = false;
                all_pull = false;
            }
        }
        all_pull
    }

    fn apply(&mut self, points: &mut [Vec3]) {
        let force =
            |links: &[Link], index: usize| links.get(index).map_or(Vec3::zeros(), |link| link.direction * link.pull);
        let shift = |chain: &Chain, node: usize| {
            (force(&chain.links, node) - force(&chain.links, node.wrapping_sub(1))) * chain.weight(node)
        };
        // The system is linear only for moves that turn no link far.
        let turns = (0..self.links.len()).map(|index| {
            (shift(self, index + 1) - shift(self, index)).cross(&self.links[index].direction).norm_squared()
        });
        let scale = (0.4 * self.link_length / turns.fold(f64::MIN_POSITIVE, f64::max).sqrt()).min(1.0);
        points.iter_mut().enumerate().for_each(|(node, point)| *point += shift(self, node) * scale);
        self.links.iter_mut().for_each(|link| link.total += link.pull * scale);
    }

    /// Treats the tension's sideways stiffness implicitly, by smoothing the substep's displacements along
    /// the chain. A chain at rest, or moving as a whole, is not changed.
    fn smooth(&mut self, points: &mut [Vec3], before: &[Vec3]) {
        let count = self.links.len();
        let stiffness = |index: usize| {
            self.links.get(index).map_or(0.0, |link| 2.0 * (link.total / self.link_length - STABLE_PULL).max(0.0))
        };
        // Thomas's algorithm again. Until the back substitution, `points` holds the eliminated displacements.
        let mut uppers = Vec::with_capacity(count + 1);
        let mut upper = 0.0;
        let mut displacement = Vec3::zeros();
        for node in 0..=count {
            let [behind, ahead] = [node.wrapping_sub(1), node].map(|link| stiffness(link) * self.weight(node));
            let inverse_pivot = 1.0 / (1.0 + behind + ahead - behind * upper);
            upper = ahead * inverse_pivot;
            displacement = (points[node] - before[node] + displacement * behind) * inverse_pivot;
            points[node] = displacement;
            uppers.push(upper);
        }
        let mut smoothed = Vec3::zeros();
        for node in (0..=count).rev() {
            smoothed = points[node] + smoothed * uppers[node];
            points[node] = before[node] + smoothed;
        }
    }
}
