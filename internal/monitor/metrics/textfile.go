package metrics

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

func writeTextfile(ctx context.Context, path string, pairs []Pair) error {
	ctx, cancel := context.WithTimeout(ctx, MaxPublish)
	defer cancel()
	// Runs for different pairs may end together, and each rewrites the whole file.
	// The file itself cannot carry the lock, since it is replaced.
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another process keeps %s locked", lock.Path())
	} else if err != nil {
		return fmt.Errorf("%w; make %s a folder that this user can write to", err, filepath.Dir(path))
	}
	defer lock.Close()
	// A run by hand as root must not lock the job's user out. Only the owner can do this, and only it needs to.
	_ = os.Chmod(lock.Path(), 0o644)

	snapshots, err := readTextfile(path)
	if err != nil {
		return err
	}
	for _, p := range pairs {
		if p.complete() || snapshots[p.Name] == nil {
			snapshots[p.Name] = snapshot{}
		}
		maps.Copy(snapshots[p.Name], snapshotOf(p))
	}
	registry := prometheus.NewRegistry()
	for name, s := range snapshots {
		if err := registry.Register(collector{s, prometheus.Labels{pairLabel: name}}); err != nil {
			return err
		}
	}
	// This renames a finished file of mode 0644 into place.
	return prometheus.WriteToTextfile(path, registry)
}

// readTextfile returns what earlier runs published, by pair.
func readTextfile(path string) (map[string]snapshot, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	// The exporter cannot read a damaged file either, so it is replaced with what can be saved of it.
	families, _ := parser.TextToMetricFamilies(bytes.NewReader(text))
	snapshots := map[string]snapshot{}
	for _, g := range allGauges {
		for _, metric := range families[g.name].GetMetric() {
			labels := map[string]string{}
			for _, label := range metric.GetLabel() {
				labels[label.GetName()] = label.GetValue()
			}
			pair := labels[pairLabel]
			if pair == "" || metric.GetGauge() == nil {
				continue
			}
			if snapshots[pair] == nil {
				snapshots[pair] = snapshot{}
			}
			snapshots[pair].set(g.name, seriesKey{labels[valueLabel], labels[g.label]}, metric.GetGauge().GetValue())
		}
	}
	return snapshots, nil
}
