// Package deploy_test holds the files of this folder to what the service does.
package deploy_test

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

var (
	selector = regexp.MustCompile(`(dakik_\w+)(?:\{(.*?)\})?`)
	matcher  = regexp.MustCompile(`(\w+)=~?"(.*?)"`)
	grouping = regexp.MustCompile(`by \(job, (.*?)\)`)
)

// downBroker is configured, and never works.
type downBroker struct{}

func (downBroker) Name() string { return "down" }

func (downBroker) Connect(context.Context) (broker.Publisher, error) {
	return nil, errors.New("it is down")
}

func (downBroker) Consume(context.Context, *broker.Inbox) error { return errors.New("it is down") }

// A series that first appears along with the trouble would hide it from increase(), so the server here has done nothing.
func TestEverySeriesThatARuleNamesIsExportedFromTheStart(t *testing.T) {
	server := dakiktest.StartLive(t, dakiktest.WithBrokers(downBroker{}))
	require.Eventually(t, func() bool { return strings.Contains(server.Metrics(), "dakik_leader 1") }, dakiktest.WaitTimeout, 10*time.Millisecond)

	exported := strings.Split(server.Metrics(), "\n")

	for _, expression := range readExpressions(t) {
		selectors := selector.FindAllStringSubmatch(expression, -1)
		require.NotEmpty(t, selectors, expression)

		for _, named := range selectors {
			patterns := []string{"^" + named[1] + "[{ ]"}

			for _, label := range matcher.FindAllStringSubmatch(named[2], -1) {
				patterns = append(patterns, `\b`+label[1]+`="(`+label[2]+`)"`)
			}

			if labels := grouping.FindStringSubmatch(expression); labels != nil {
				for label := range strings.SplitSeq(labels[1], ", ") {
					patterns = append(patterns, `\b`+label+`="`)
				}
			}

			series := slices.Clone(exported)

			for _, pattern := range patterns {
				wanted := regexp.MustCompile(pattern)
				series = slices.DeleteFunc(series, func(line string) bool { return !wanted.MatchString(line) })
			}

			require.NotEmpty(t, series, "no series matches %s", patterns)
		}
	}
}

func readExpressions(t *testing.T) (expressions []string) {
	t.Helper()

	text, err := os.ReadFile("alerts.yml")
	require.NoError(t, err)

	var file struct {
		Groups []struct{ Rules []struct{ Expr string } }
	}

	require.NoError(t, yaml.Unmarshal(text, &file))

	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			expressions = append(expressions, rule.Expr)
		}
	}

	require.NotEmpty(t, expressions)

	return expressions
}
