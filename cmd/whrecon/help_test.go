package main

import (
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newRoot() *cobra.Command {
	return (&app{stdout: &stream{w: io.Discard}, stderr: &stream{w: io.Discard}}).rootCommand()
}

var (
	// A command starts its line in a block, and is in backticks in prose.
	examplePattern = regexp.MustCompile(`(?m)^(?: {2,}|\$ |ExecStart=\S*/)whrecon (.+)$|` + "`whrecon ([^`]+)`")
	// afterCommand is a comment, a pipe or a redirection.
	afterCommand = regexp.MustCompile(` +[#|>].*`)
	synopsis     = regexp.MustCompile(`[\[(](?:[A-Z]|--)`)
	flagName     = regexp.MustCompile(`--[a-z][a-z-]*`)
)

// examplesIn returns what follows "whrecon" in each command of a text.
func examplesIn(text string) (examples []string) {
	for _, found := range examplePattern.FindAllStringSubmatch(text, -1) {
		examples = append(examples, strings.ReplaceAll(found[1]+found[2], "\n", " "))
	}
	return examples
}

// shellWords leaves the quoting to a real shell.
func shellWords(t *testing.T, example string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "sh", "-fc", `printf '%s\0' `+afterCommand.ReplaceAllString(example, "")).Output()
	if err != nil {
		t.Fatalf("a shell cannot read %q: %v", example, err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// parseExample does all that cobra does before it runs a command. A synopsis only has to name real flags.
func parseExample(t *testing.T, example string) (*cobra.Command, error) {
	t.Helper()
	var words []string
	if at := synopsis.FindStringIndex(example); at == nil {
		words = shellWords(t, example)
	} else {
		words = strings.Fields(example[:at[0]])
	}
	command, rest, err := newRoot().Find(words)
	if err != nil {
		return command, err
	}
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	if synopsis.MatchString(example) {
		for _, name := range flagName.FindAllString(example, -1) {
			if command.Flags().Lookup(name[2:]) == nil {
				return command, command.ParseFlags([]string{name})
			}
		}
		return command, nil
	}
	// Prose may name a command without its arguments, or a flag without its value.
	if len(rest) == 1 && command.Flags().Lookup(strings.TrimPrefix(rest[0], "--")) != nil {
		return command, nil
	}
	if err := command.ParseFlags(rest); err != nil || len(rest) == 0 {
		return command, err
	}
	return command, command.ValidateArgs(command.Flags().Args())
}

func TestWrongExamplesAreCaught(t *testing.T) {
	for _, example := range []string{"dril", "drill --dya today", "drill a b", "drill [PAIR] [--dya D]", "history --days many", "engine get"} {
		if _, err := parseExample(t, example); err == nil {
			t.Errorf("%q passes", example)
		}
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, command := range withSubcommands(newRoot()) {
		path, own := command.CommandPath(), false
		for _, example := range examplesIn(command.Example) {
			found, _ := parseExample(t, example)
			own = own || strings.HasPrefix(found.CommandPath(), path)
		}
		if !own {
			t.Errorf("%s has no example of itself", path)
		}
		usage := strings.TrimPrefix(strings.TrimSuffix(command.UseLine(), " [flags]"), "whrecon")
		for _, example := range append(examplesIn(command.Long+"\n"+command.Example), usage+" [--help]") {
			if _, err := parseExample(t, example); err != nil {
				t.Errorf("the help of %s has `whrecon %s`: %v", path, example, err)
			}
		}
	}
}

func TestExamplesInTheDocsParse(t *testing.T) {
	for _, pattern := range []string{"README.md", "docs/*.md", "deploy/*.service"} {
		paths, _ := filepath.Glob(filepath.Join("../..", pattern))
		found := 0
		for _, path := range paths {
			// The digest's format has a first line that looks like a command.
			for _, example := range examplesIn(strings.ReplaceAll(readFile(t, path), "`whrecon digest 1", "`")) {
				found++
				if _, err := parseExample(t, example); err != nil {
					t.Errorf("%s has `whrecon %s`: %v", path, example, err)
				}
			}
		}
		if found == 0 {
			t.Errorf("no example in %s", pattern)
		}
	}
}

func TestAFlagReadsTheSameInEveryCommand(t *testing.T) {
	// Neither a digest nor a statement is an export, and init takes tables as well as files.
	differ := []string{"digest --out", "statement --out", "init --config", "init --sender", "init --receiver"}
	first := map[string]*pflag.Flag{}
	for _, command := range withSubcommands(newRoot()) {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			name := command.Name() + " --" + flag.Name
			switch other := first[flag.Name]; {
			case slices.Contains(differ, name):
			case other == nil:
				first[flag.Name] = flag
			case flag.Usage != other.Usage || flag.Value.Type() != other.Value.Type() || flag.DefValue != other.DefValue:
				t.Errorf("%s is %q, and elsewhere %q; declare it once, in flags.go", name, flag.Usage, other.Usage)
			}
		})
	}
}

func TestCompletions(t *testing.T) {
	u := newUser(t)
	u.write("two.yaml", "warehouse: {dsn: 'clickhouse://127.0.0.1:1'}\npairs:\n"+
		"- {name: acme, sender: {table: a.b}, receiver: {table: a.c}}\n- {name: globex, sender: {table: a.b}, receiver: {table: a.c}}\n")
	for line, want := range map[string][]string{
		"drill --config two.yaml ":      {"acme", "globex", ":4"},
		"drill --config two.yaml acme ": {":4"},
		"run --config two.yaml acme ":   {"globex", ":4"},
		"drill --config absent.yaml ":   {":4"},
		"digest --side ":                {"sender", "receiver", ":4"},
		"drill --only ":                 {"event_type=", "geo=", "sender_id=", "campaign=", "status_version=", ":6"},
		"verify ":                       {":0"},
	} {
		stdout, _ := u.run(exitOK, strings.Split("__complete "+line, " ")...)
		if diff := cmp.Diff(want, strings.Fields(stdout)); diff != "" {
			t.Errorf("%q:\n%s", line, diff)
		}
	}
	script, _ := u.run(exitOK, "completion", "bash")
	if out, err := exec.CommandContext(t.Context(), "bash", "-c", script+"\ncomplete -p whrecon").CombinedOutput(); err != nil {
		t.Errorf("bash does not take the script: %v\n%s", err, out)
	}
}
