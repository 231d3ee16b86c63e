package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

// dbosFlows runs the no-op workflow in this process, directly and not through a queue, which is DBOS's fastest way.
type dbosFlows struct {
	context  dbos.Context
	database *database
	started  atomic.Int64
}

func startDBOS(ctx context.Context, r *rig) (*dbosFlows, error) {
	database, err := r.newDatabase(ctx, nil)
	if err != nil {
		return nil, err
	}

	instance, err := dbos.NewContext(ctx, dbos.Config{AppName: "bench", DatabaseURL: database.url, Logger: warnings()})
	if err != nil {
		return nil, err
	}

	dbos.RegisterWorkflow(instance, dbosWorkflow)

	return &dbosFlows{context: instance, database: database}, dbos.Launch(instance)
}

func dbosWorkflow(ctx dbos.Context, _ struct{}) (nothing struct{}, err error) {
	for range steps {
		if _, err := dbos.RunAsStep(ctx, func(context.Context) (struct{}, error) { return nothing, nil }); err != nil {
			return nothing, err
		}
	}

	return nothing, nil
}

func (d *dbosFlows) stop() {
	_ = dbos.Shutdown(d.context, 5*time.Second)

	d.database.drop()
}

// runOne returns once the workflow's end is on record.
func (d *dbosFlows) runOne(context.Context) error {
	d.started.Add(1)

	handle, err := dbos.RunWorkflow(d.context, dbosWorkflow, struct{}{})
	if err == nil {
		_, err = handle.GetResult()
	}

	return err
}

// verify fails unless every workflow so far has succeeded, with every step on record.
func (d *dbosFlows) verify(ctx context.Context) error {
	var succeeded, recorded int64

	err := d.database.QueryRow(ctx, `SELECT (SELECT count(*) FROM dbos.workflow_status WHERE status = 'SUCCESS'),
		(SELECT count(*) FROM dbos.operation_outputs)`).Scan(&succeeded, &recorded)

	if started := d.started.Load(); err == nil && (succeeded != started || recorded != started*steps) {
		return fmt.Errorf("of %d workflows, DBOS has recorded %d successes and %d steps", started, succeeded, recorded)
	}

	return err
}
