package store

import (
	"context"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// PurgeImages deletes the images that have lost their name, unless a day that still has its people shows them.
func PurgeImages(ctx context.Context, tx *postgres.Tx) error {
	const statement = `
		DELETE FROM notification_images image
		WHERE name IS NULL AND NOT EXISTS (
			SELECT FROM notification_runs, jsonb_each_text(greeting -> 'images') shown
			WHERE purged_at IS NULL AND shown.value = image.id::text)`

	_, err := tx.Exec(ctx, statement)

	return err
}
