// SPDX-License-Identifier: MIT
/*
 * Recording through the API, from C++. A scope ends when an exception leaves it.
 *
 *	c++ server.cpp $(pkg-config --cflags --libs ktrail) -o server
 *	./server
 */
#include <cstdio>
#include <stdexcept>
#include <string>
#include <ktrail/sdk.h>

static void serve(const std::string &path)
{
	KTRAIL_SCOPE("http", "serve", KTRAIL_STRING("path", path.c_str()));

	if (path != "/")
		throw std::runtime_error("not found");
}

int main()
{
	ktrail_session *session = ktrail_start("server.pftrace", "http", 0);

	if (!session) {
		std::perror("server.pftrace");
		return 1;
	}
	for (const char *path : { "/", "/missing", "/" }) {
		try {
			serve(path);
		} catch (const std::exception &error) {
			KTRAIL_INSTANT("http", "error", KTRAIL_STRING("what", error.what()));
		}
	}
	return ktrail_stop(session) != 0;
}
