package export

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/store"
	"whrecon/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// staged begins an export of two versions of one missing event.
func staged(t *testing.T, location, id string, force bool) *Export {
	t.Helper()
	e, err := Begin(t.Context(), location, recon.DefaultRoles, force)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	if err := e.Add(&recon.Finding{ID: id, Lost: make([]recon.Row, 2)}); err != nil {
		t.Fatal(err)
	}
	return e
}

func publish(t *testing.T, e *Export, pair string) {
	t.Helper()
	if err := e.Publish(t.Context(), &report.Report{Pair: pair}); err != nil {
		t.Fatal(err)
	}
}

// standing returns the finished export's report, or nil, having checked every file against it.
func standing(t *testing.T, location string) *report.Report {
	t.Helper()
	place, err := store.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	reader := &Export{store: place}
	defer reader.Close()
	text, err := reader.store.Read(t.Context(), ReportName)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	var rep report.Report
	if err := errors.Join(err, json.Unmarshal(text, &rep)); err != nil {
		t.Fatal(err)
	}
	for name, file := range rep.Files {
		var content bytes.Buffer
		if err := reader.copy(t.Context(), &content, name); err != nil {
			t.Fatal(err)
		}
		rows := strings.Count(content.String(), "\n") - strings.Count(name, ".csv")
		if strings.HasSuffix(name, ".html") {
			rows = 0
		}
		if got := (report.File{Rows: uint64(rows), SHA256: fmt.Sprintf("%x", sha256.Sum256(content.Bytes()))}); got != file {
			t.Errorf("%s is %v, but the report says %v", name, got, file)
		}
	}
	if names, err := place.List(t.Context(), ""); err != nil || len(names) != 19 || len(rep.Files) != 18 {
		t.Errorf("the report lists %d files, beside %v, %v", len(rep.Files), names, err)
	}
	return &rep
}

func inEachPlace(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("folder", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "new", "out")) })
	t.Run("s3", func(t *testing.T) {
		bucket := testenv.S3(t)
		bucket.Setenv()
		test(t, bucket.URL+"/out")
	})
}

func TestOnlyForceReplacesAnExport(t *testing.T) {
	inEachPlace(t, func(t *testing.T, location string) {
		first, slow := staged(t, location, "a", false), staged(t, location, "b", false)
		publish(t, first, "first")

		_, early := Begin(t.Context(), location, recon.DefaultRoles, false)
		for _, err := range []error{early, slow.Publish(t.Context(), &report.Report{})} {
			if !errors.Is(err, recon.ErrUsage) || !strings.Contains(err.Error(), "--force") {
				t.Errorf("got %v, want a usage error that names --force", err)
			}
		}
		if report := standing(t, location); report.Pair != "first" || report.Files["missing.csv"].Rows != 2 {
			t.Errorf("the first export is now %+v", report)
		}

		publish(t, staged(t, location, "c", true), "forced")
		if report := standing(t, location); report.Pair != "forced" {
			t.Errorf("%s stands after --force", report.Pair)
		}
	})
}

func TestFailedDrillLeavesTheEarlierExport(t *testing.T) {
	location := t.TempDir()
	publish(t, staged(t, location, "a", false), "first")

	e := staged(t, location, "b", true)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := e.Publish(ctx, &report.Report{}); !errors.Is(err, context.Canceled) {
		t.Errorf("publishing gave %v", err)
	}
	if err := e.Close(); err != nil {
		t.Error(err)
	}
	if report := standing(t, location); report.Pair != "first" {
		t.Errorf("%s stands", report.Pair)
	}
}

func TestFailedWriteLeavesNoReport(t *testing.T) {
	location := t.TempDir()
	publish(t, staged(t, location, "a", false), "first")
	blocked := filepath.Join(location, "extra.csv")
	if err := errors.Join(os.Remove(blocked), os.MkdirAll(filepath.Join(blocked, "in the way"), 0o700)); err != nil {
		t.Fatal(err)
	}
	if err := staged(t, location, "b", true).Publish(t.Context(), &report.Report{}); err == nil || standing(t, location) != nil {
		t.Errorf("a report stands after %v", err)
	}
}

func TestUnusablePlaceIsFoundBeforeTheDrill(t *testing.T) {
	bucket := testenv.S3(t)
	bucket.Setenv()
	for _, location := range []string{"export_test.go", "ftp://x/y", "s3://"} {
		if _, err := Begin(t.Context(), location, recon.DefaultRoles, false); !errors.Is(err, store.ErrLocation) {
			t.Errorf("%s: %v", location, err)
		}
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	if _, err := Begin(t.Context(), bucket.URL, recon.DefaultRoles, true); !errors.Is(err, store.ErrLocation) {
		t.Errorf("a wrong key: %v", err)
	}
}

func TestRacingRunsNeverLeaveAFalseReport(t *testing.T) {
	inEachPlace(t, func(t *testing.T, root string) {
		for round := range 6 {
			location, force := fmt.Sprint(root, round), round%2 == 0
			runs := map[string]*Export{"a": staged(t, location, "a", force), "b": staged(t, location, "b", force)}
			var failures sync.Map
			var group sync.WaitGroup
			for name, e := range runs {
				group.Go(func() { failures.Store(name, e.Publish(t.Context(), &report.Report{Pair: name}) != nil) })
			}
			group.Wait()
			aFailed, _ := failures.Load("a")
			bFailed, _ := failures.Load("b")
			if report := standing(t, location); report == nil && aFailed == false && bFailed == false {
				t.Error("both runs succeeded, and there is no report")
			}
		}
	})
}

// A race seldom takes this turn by itself: a write that began before another
// run finished lands after it.
func TestLateWriteWithdrawsTheOtherReport(t *testing.T) {
	for id, survives := range map[string]bool{"a": true, "b": false} {
		location := t.TempDir()
		late := staged(t, location, id, false)
		publish(t, staged(t, location, "a", false), "first")

		missing := late.files[0]
		file, err := missing.finish()
		if err := errors.Join(err, late.store.Put(t.Context(), missing.name, missing.disk)); err != nil {
			t.Fatal(err)
		}
		err = late.withdraw(t.Context(), nil, manifest{missing.name: file}, late.checkEmpty(t.Context()))
		if err == nil || (standing(t, location) != nil) != survives {
			t.Errorf("after a late write of %s: %v; the report should survive: %t", id, err, survives)
		}
	}
}
