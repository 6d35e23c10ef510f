// SPDX-License-Identifier: MIT
/*
 * Slices, a counter and a flow.
 *
 *	cc frames.c $(pkg-config --cflags --libs ktrail) -o frames
 *	KTRAIL_OUTPUT=frames.pftrace ./frames
 */
#include <unistd.h>
#include <ktrail/sdk.h>

static void simulate(int frame)
{
	KTRAIL_SCOPE("game", "simulate", KTRAIL_FLOW(frame));

	usleep(1000);
}

static void draw(int frame)
{
	KTRAIL_SCOPE("gfx", "draw", KTRAIL_FLOW_END(frame));

	usleep(2000);
}

int main(void)
{
	for (int frame = 0; frame < 10; frame++) {
		KTRAIL_BEGIN("game", "frame", KTRAIL_INT("number", frame));
		simulate(frame);
		draw(frame);
		KTRAIL_COUNTER("gfx", "triangles", 1000 + frame);
		KTRAIL_END("game");
	}
	return 0;
}
