package metrics

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	pairLabel  = "pair"
	valueLabel = "value"
)

// seriesKey tells apart a pair's series of one gauge. value is "" in the pair's own.
type seriesKey struct{ value, label string }

// snapshot is one pair's series, by the gauge's name.
type snapshot map[string]map[seriesKey]float64

func snapshotOf(p Pair) snapshot {
	s := snapshot{}
	switch {
	case !p.Known:
		s.measure(runGauges, p, "")
	case p.Values == nil:
		s.measure(allGauges, p, "")
	default:
		s.measure(splitGauges, p, "")
		for value, own := range p.Values {
			if own.Known {
				s.measure(valueGauges, own, labelOf(value))
			}
		}
	}
	return s
}

// labelOf quotes what a label cannot hold: Prometheus takes an empty one for none, and refuses invalid UTF-8.
// A value that looks quoted is quoted too, so that no two meet.
func labelOf(value string) string {
	if value == "" || strings.HasPrefix(value, `"`) || !utf8.ValidString(value) {
		return strconv.Quote(value)
	}
	return value
}

func (s snapshot) measure(gauges []gauge, p Pair, value string) {
	for _, g := range gauges {
		for label, number := range g.of(p) {
			s.set(g.name, seriesKey{value, label}, number)
		}
	}
}

func (s snapshot) set(name string, key seriesKey, number float64) {
	if s[name] == nil {
		s[name] = map[seriesKey]float64{}
	}
	s[name][key] = number
}

// collector gives a snapshot's series some more labels.
type collector struct {
	snapshot
	labels prometheus.Labels
}

// Describe is silent, since a registry would refuse a gauge that has the value's label in only some series.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	for _, g := range allGauges {
		for key, number := range c.snapshot[g.name] {
			var names, texts []string
			if g.label != "" {
				names, texts = append(names, g.label), append(texts, key.label)
			}
			if key.value != "" {
				names, texts = append(names, valueLabel), append(texts, key.value)
			}
			// Only a damaged textfile has a label that is refused, and what cannot be saved of it is dropped.
			if metric, err := prometheus.NewConstMetric(prometheus.NewDesc(g.name, g.help, names, c.labels), prometheus.GaugeValue, number, texts...); err == nil {
				out <- metric
			}
		}
	}
}
