package alert

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const scrapeTimeout = 2 * time.Second

var (
	openMetric = prometheus.NewDesc("dakik_alerts_open", "Alerts that are open. Every replica gives the whole cluster's.",
		[]string{"kind", "cause", "severity"}, nil)

	kinds      = convert.NewEnum[string, adminv1.AlertKind]()
	severities = convert.NewEnum[string, adminv1.AlertSeverity]()
)

// openAlerts is the gauge. It is missing from a scrape that cannot read the database.
type openAlerts struct{ db *postgres.DB }

func (openAlerts) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- openMetric
}

func (o openAlerts) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()

	counts, err := countOpen(ctx, o.db)
	if err != nil {
		return
	}

	for _, c := range cause.All() {
		metrics <- prometheus.MustNewConstMetric(openMetric, prometheus.GaugeValue, float64(counts[c]),
			kinds.Decode(c.Kind()), string(c), severities.Decode(c.Severity()))
	}
}

func countOpen(ctx context.Context, from sender) (map[cause.Cause]int, error) {
	counts := map[cause.Cause]int{}

	batch := &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(`SELECT cause, count(*) FROM alerts WHERE resolved_at IS NULL GROUP BY cause`), counts)

	return counts, from.Send(ctx, batch)
}
