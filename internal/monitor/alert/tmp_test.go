package alert_test
import ("testing";"encoding/json")
func encode[T any](t *testing.T, value T) string { text, _ := json.Marshal(value); return string(text) }
