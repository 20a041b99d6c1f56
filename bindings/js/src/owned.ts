// Who frees the module's memory, and when.
import type { Address } from "./api.js";
import { SinewError } from "./core.js";
import type { Core } from "./core.js";

/** Something in the module that goes with its last user. It keeps what it borrows, so no order of disposal can harm. */
export class Resource {
    #users = 1;
    readonly #cleanUps: (() => void)[] = [];

    /** Clean-ups run in reverse order. None may refer to an object of the program's, or that is never collected. */
    onRelease(cleanUp: () => void): void {
        this.#cleanUps.push(cleanUp);
    }

    own(address: Address, destroy: (address: Address) => void): Address {
        this.onRelease(destroy.bind(undefined, address));
        return address;
    }

    /** For one more user, who must release it. */
    share(): this {
        this.#users++;
        return this;
    }

    borrow(other: Resource): void {
        this.onRelease(other.release.bind(other.share()));
    }

    release(): void {
        if (--this.#users === 0) for (const cleanUp of this.#cleanUps.splice(0).reverse()) cleanUp();
    }

    /** Hands a new resource to `make`, and releases it if that throws. */
    static fill<Result>(make: (resource: Resource) => Result): Result {
        const resource = new Resource();
        try {
            return make(resource);
        } catch (error) {
            resource.release();
            throw error;
        }
    }
}

const collector = new FinalizationRegistry<Resource>((resource) => resource.release());

/** Holds memory of the module until `dispose`, or at the latest until it is collected. */
export abstract class Owned {
    #resource?: Resource;
    readonly #address: Address;

    /** @internal */
    constructor(readonly core: Core, resource: Resource, address: Address) {
        this.#resource = resource;
        this.#address = address;
        collector.register(this, resource, this);
    }

    /** @internal */
    get resource(): Resource {
        if (!this.#resource) throw new SinewError("this object has been disposed", "staleId");
        return this.#resource;
    }

    /** For the raw layer. */
    get address(): Address {
        return this.resource && this.#address;
    }

    dispose(): void {
        collector.unregister(this);
        this.#resource?.release();
        this.#resource = undefined;
    }

    [Symbol.dispose](): void {
        this.dispose();
    }
}
