package config

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xeipuuv/gojsonschema"
	"go.yaml.in/yaml/v3"
)

// schemaNode is the part of JSON Schema that says which keys exist.
type schemaNode struct {
	Ref                     string `json:"$ref"`
	Definitions, Properties map[string]*schemaNode
	Items                   *schemaNode
	AllOf, AnyOf            []*schemaNode
	AdditionalProperties    any
}

func rootFile(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// schemaErrors validates YAML as an editor does.
func schemaErrors(t *testing.T, text string) []gojsonschema.ResultError {
	t.Helper()
	var document any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(rootFile(t, "config.schema.json")), gojsonschema.NewGoLoader(document))
	if err != nil {
		t.Fatal(err)
	}
	return result.Errors()
}

// walkMappings visits each mapping that has fixed keys. Its template is a config with @ in the mapping's place.
func walkMappings(root, node *schemaNode, template string, visit func(template string, mapping *schemaNode)) {
	for node.Ref != "" {
		definition, property, _ := strings.Cut(strings.TrimPrefix(node.Ref, "#/definitions/"), "/properties/")
		if node = root.Definitions[definition]; property != "" {
			node = node.Properties[property]
		}
	}
	for _, branch := range slices.Concat(node.AllOf, node.AnyOf) {
		walkMappings(root, branch, template, visit)
	}
	if node.Items != nil {
		walkMappings(root, node.Items, strings.Replace(template, "@", "[@]", 1), visit)
	}
	if node.Properties != nil {
		visit(template, node)
	}
	for key, child := range node.Properties {
		walkMappings(root, child, strings.Replace(template, "@", "{"+key+": @}", 1), visit)
	}
}

// The loader answers an unknown key with the list of the keys that it reads there.
func TestSchemaHasExactlyTheKeysOfTheLoader(t *testing.T) {
	var root schemaNode
	if err := json.Unmarshal(rootFile(t, "config.schema.json"), &root); err != nil {
		t.Fatal(err)
	}
	keyList := regexp.MustCompile(`the (?:keys here|roles) are (.*)`)
	walkMappings(&root, &root, "@", func(template string, mapping *schemaNode) {
		if strings.Contains(template, "{body: @}") {
			return // The loader takes an unknown key here for JSON that lacks its quotes.
		}
		_, err := Parse([]byte(strings.Replace(template, "@", "{zzzzzzzzzzzz: 1}", 1)))
		if err == nil || !keyList.MatchString(err.Error()) {
			t.Errorf("%s: the loader lists no keys here: %v", template, err)
			return
		}
		loaderKeys := strings.Split(keyList.FindStringSubmatch(err.Error())[1], ", ")
		slices.Sort(loaderKeys)
		if diff := cmp.Diff(loaderKeys, slices.Sorted(maps.Keys(mapping.Properties))); diff != "" {
			t.Errorf("%s (-loader +schema):\n%s", template, diff)
		}
		// A side's columns may name the pair's custom roles, which a schema cannot know.
		if mapping.AdditionalProperties != false && mapping != root.Definitions["columns"] {
			t.Errorf("%s: the schema allows unknown keys", template)
		}
	})
}

func onePair(keys string) string {
	return warehouseYAML + "pairs: [{name: a, sender: {table: s}, " + keys + "}]\n"
}

func TestSchemaAcceptsGoodConfigs(t *testing.T) {
	example := string(rootFile(t, "config.example.yaml"))
	if !strings.HasPrefix(example, "# yaml-language-server: $schema=config.schema.json\n") {
		t.Error("the example does not name the schema")
	}
	for _, text := range []string{
		example,
		minimal,
		warehouseYAML + "funnels: [{name: f, margin: 2h, stages: [{name: a, file: a.csv, trim: true}, {name: b, table: b, ignore: geo, redeliver: {url: {env: U}}}]}]",
		"x-side: &side {table: r}\n" + onePair("receiver: {<<: *side, final: true}"),
		onePair("receiver: {file: r.xlsx, timezone: UTC, encoding: koi8-r, date_order: dmy, decimal: comma, sheet: 2026, trim: true}"),
		onePair("receiver: {table: r, columns: {amount: a, amount_minor: null, status_version: 1}}"),
		onePair("ignore: geo, lookback: 0, margin: 1d 12h, alert: {min_share: 0.01, max_share: 2%, amounts: []}"),
		onePair("redeliver: {url: {env: U}, method: PUT, body: 'id={event_id}', headers: {X-Key: {file: k}}, fields: {sub1: s}, settle: 0, versions: all}"),
		minimal + "notify: [{kind: telegram, chat_id: '@ops', url: {env: U}, pairs: acme}]",
	} {
		if _, err := Parse([]byte(text)); err != nil {
			t.Errorf("the loader refuses %s: %v", text, err)
		}
		if problems := schemaErrors(t, text); len(problems) > 0 {
			t.Errorf("the schema refuses %s: %v", text, problems)
		}
	}
}

func TestSchemaRefusesBadShapes(t *testing.T) {
	for _, text := range []string{
		warehouseYAML,
		warehouseYAML + "pairs: []",
		warehouseYAML + "pairs: {name: a, sender: {table: s}}",
		warehouseYAML + "pairs: [{name: a}]",
		warehouseYAML + "pairs: [{sender: {table: s}}]",
		warehouseYAML + "pairs: [{name: a/b, sender: {table: s}}]",
		warehouseYAML + "funnels: [{name: f, stages: [{name: a, table: a}]}]",
		warehouseYAML + "funnels: [{name: f, stages: [{name: a, table: a}, {table: b}]}]",
		warehouseYAML + "funnels: [{name: f, stages: [{name: a, table: a}, {name: b, table: b, file: b.csv}]}]",
		inWarehouse("retries: 101"),
		inWarehouse("max_query_memory: lots"),
		onePair("recipient: {table: r}"),
		onePair("compare: latest"),
		onePair("margin: 26"),
		onePair("max_lateness: 1M"),
		onePair("ignore: [event_id]"),
		onePair("alert: {min_share: 5}"),
		onePair("alert: {max_share: 5}"),
		onePair("alert: {amounts: {EUR: 5}}"),
		onePair("alert: {amounts: [{currency: EUR}]}"),
		onePair("receiver: r"),
		onePair("receiver: {where: x}"),
		onePair("receiver: {table: r, file: r.csv}"),
		onePair("receiver: {table: r, encoding: koi8-r}"),
		onePair("receiver: {table: r, final: maybe}"),
		onePair("receiver: {table: r, dsn: {env: A, file: b}}"),
		onePair("receiver: {table: r, columns: {geo: [a, b]}}"),
		onePair("receiver: {table: r, columns: {occurred_at: null}}"),
		onePair("receiver: {table: r, columns: {amount: a, amount_minor: b}}"),
		onePair("receiver: {table: r, statuses: [{from: a}]}"),
		onePair("receiver: {table: r, exponents: [{currency: ISK, digits: 19}]}"),
		onePair("delivery_log: {where: x}"),
		onePair("delivery_log: {table: l, columns: {http_status: null}}"),
		onePair("redeliver: {method: POST}"),
		onePair("redeliver: {url: {env: U}, body: {id: x}}"),
		onePair("redeliver: {rate: 0}"),
		onePair("redeliver: {file: {chunk: 5}}"),
		minimal + "metrics: {textfile: a.txt}",
		minimal + "notify: {kind: slack, url: {env: U}}",
		minimal + "notify: [{kind: slack}]",
		minimal + "notify: [{kind: email, url: {env: U}}]",
		minimal + "notify: [{kind: slack, url: {env: U}, headers: {A: b}}]",
		minimal + "notify: [{kind: webhook, url: {env: U}, token: t}]",
		minimal + "notify: [{kind: telegram, token: t}]",
		minimal + "notify: [{kind: telegram, chat_id: 1}]",
	} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("the loader accepts %s", text)
		}
		if len(schemaErrors(t, text)) == 0 {
			t.Errorf("the schema accepts %s", text)
		}
	}
}
