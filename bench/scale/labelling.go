package main

import "context"

func (b *bench) labelling(ctx context.Context) error {
	return ctx.Err()
}
