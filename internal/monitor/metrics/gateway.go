package metrics

import (
	"context"
	"net/http"
	"net/url"
	"regexp"

	"github.com/prometheus/client_golang/prometheus/push"
	"github.com/prometheus/common/expfmt"

	"whrecon/internal/config"
	"whrecon/internal/safehttp"
)

const job = "whrecon"

// pushAll gives each pair a group of its own, which a push for another pair does not touch.
func pushAll(ctx context.Context, gateway config.Template, pairs []Pair) error {
	base, err := gatewayURL(gateway)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, MaxPublish)
	defer cancel()
	for _, p := range pairs {
		pusher := push.New(base, job).Grouping(pairLabel, p.Name).Collector(collector{snapshot: snapshotOf(p)}).
			Client(discreet{}).Format(expfmt.NewFormat(expfmt.TypeTextPlain))
		send := pusher.AddContext
		if p.complete() {
			// Only replacing the group removes the last currency or value that is gone.
			send = pusher.PushContext
		}
		if err := send(ctx); err != nil {
			return err
		}
	}
	return nil
}

func gatewayURL(gateway config.Template) (string, error) {
	secret, err := gateway.ResolveURL()
	if err != nil {
		return "", err
	}
	u, _ := url.Parse(secret.Reveal()) // ResolveURL has parsed it
	if u.RawQuery != "" || u.ForceQuery || pushPath.MatchString(u.Path) {
		return "", gateway.Errorf("has a query or a /metrics path; give only the gateway's base, as in http://localhost:9091")
	}
	return secret.Reveal(), nil
}

var pushPath = regexp.MustCompile(`/metrics(/?$|/job/)`)

// discreet fails a refused push before the library does, whose error quotes the URL and the answer.
type discreet struct{}

func (discreet) Do(request *http.Request) (*http.Response, error) {
	response, err := safehttp.Do(request)
	if err != nil {
		return nil, err
	}
	_ = response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, safehttp.Refusal(response.StatusCode)
	}
	// Some gateways answer 204, which the library takes for a failure.
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}
